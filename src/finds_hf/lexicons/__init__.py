"""Building topic lexicons."""
