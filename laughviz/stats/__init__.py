"""Agreement statistics on a selection: pure functions, each over the whole corpus at once."""
