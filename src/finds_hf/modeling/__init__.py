"""Tensors to summaries. These files ship inside checkpoints, so they import only their siblings."""
