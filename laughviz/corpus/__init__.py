"""The immutable Corpus, its selection and cleaning, predictions, and the simulator."""
