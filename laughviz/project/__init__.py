"""What a user has open: annotations with their media and localizers, and the runs on them."""
