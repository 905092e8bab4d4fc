"""From files of dated text, or of counts, to a dataset folder."""
