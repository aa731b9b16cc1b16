"""The parts of the Segmenter page. `runs` does the work, and the others draw."""
