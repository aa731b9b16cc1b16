"""Media: decoding, matching to clips, envelopes, and the simulated corpus's sound."""
