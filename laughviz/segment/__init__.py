"""Segmenters: audio in, laughter intervals out. They know nothing of annotators."""
