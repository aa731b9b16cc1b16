"""Scoring localizers against all annotators, and testing how well scores rank them."""
