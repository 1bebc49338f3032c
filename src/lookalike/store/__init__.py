"""The SQLite catalogue, which holds the truth, and the files derived from it."""
