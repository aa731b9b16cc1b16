"""The coefficients of the reliability table."""
