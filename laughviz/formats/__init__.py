"""Files in and out: one module a format, and the public corpora."""
