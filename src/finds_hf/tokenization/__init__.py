"""Turns to tensors. These files ship inside checkpoints, so they import only their siblings."""
