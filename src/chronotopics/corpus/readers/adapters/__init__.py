"""A function for each format, from a file to records. `formats.py` lists them and imports them on use."""
