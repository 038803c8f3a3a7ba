"""What the voice is doing, one module a measure."""
