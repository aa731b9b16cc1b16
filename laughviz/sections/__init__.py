"""Each analysis defined once: its sentences, charts, tables, data and method."""
