"""The user's choices, and a corpus under them."""
