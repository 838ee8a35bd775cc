"""Text handling in which Chinese and English are equals."""
