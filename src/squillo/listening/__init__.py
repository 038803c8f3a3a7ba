"""Where the voice is, its pitch, its sounds and its notes."""
