"""Summarizing a whole data set into a JSON Lines file."""
