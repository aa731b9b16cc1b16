"""Disputes and consensus, made ready for other tools."""
