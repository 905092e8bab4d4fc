"""A fitted model: its topics, its words and calendar, its tables and its folder."""
