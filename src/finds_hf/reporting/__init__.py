"""Showing results to people: text, an HTML report and plots."""
