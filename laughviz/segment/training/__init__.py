"""How the shipped weights are made: `python -m laughviz.segment.training --help`."""
