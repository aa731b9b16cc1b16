"""The ways out: a corpus, predictions and soft targets as files. `write` is the door."""
