"""Scoring summaries. Only `metric` loads torch, because the `evaluate` library does."""
