"""Training the listening network. Needs PyTorch, from the `train` extra."""
