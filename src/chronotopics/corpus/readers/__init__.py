"""Readers for tables, folders of text and ready-made counts. `source.read_source` chooses among them."""
