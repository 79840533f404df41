"""Click-to-mask. Only `model` needs PyTorch, and only the model's own process imports it."""
