"""The `thesis` target: the tables and figures of both papers, rebuilt from computation. None of it is public."""
