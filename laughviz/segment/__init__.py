"""Segmenters: audio in, laughter intervals out. They know nothing of annotators."""

from laughviz.segment.methods import make_segmenter
from laughviz.segment.run import segment

__all__ = ["make_segmenter", "segment"]
