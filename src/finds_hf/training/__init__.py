"""Fine-tuning: data, collator and trainer."""
