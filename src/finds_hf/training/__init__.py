"""Fine-tuning: data, collator, trainer and topic lexicons."""
