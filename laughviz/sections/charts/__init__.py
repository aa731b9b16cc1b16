"""Charts as plain data: the shared look, the shared kinds, and the larger ones."""
