"""Readers for tables, folders of text and ready-made counts. `recognise.read_source` chooses among them."""
