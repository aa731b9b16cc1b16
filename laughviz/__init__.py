"""See, measure and score against annotator disagreement on time intervals."""
