"""Writing results safely: whole or not at all, with a format version, never by pickle."""
