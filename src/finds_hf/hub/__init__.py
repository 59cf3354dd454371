"""The default model, and checkpoints that others can load."""
