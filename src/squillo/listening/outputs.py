"""What the network's outputs mean, and how far each of its two stages looks.

The pitch stage is causal but for one step. The context stage reads what the pitch stage found
and looks both ways. Each ends at features, to which last layers are applied in NumPy.
"""

from squillo.listening.spectra import MEL_BANDS

# With half of the long window, 50 ms of future audio.
LOOKAHEAD_STEPS = 1
# Path decoding offline also gets the salience as revised this many steps later.
HINDSIGHT_STEPS = 10
PITCH_MEMORY_STEPS = 39
CONTEXT_DILATIONS = (1, 2, 4, 8, 16, 32, 64, 1, 2)
CONTEXT_STEPS = sum(CONTEXT_DILATIONS)

# Last layers of the context stage that give a value for each of a step's two frames, by width.
FRAME_HEADS = {
    "voiced": 1,
    "sound": 4,  # vowel, consonant, breath, no voice
    "vowel": 5,
    "onset": 1,
    "in_note": 1,
    "music": 1,
    "speech": 1,
    "overlap": 1,
}
# Every last layer of the context stage, by its width for a whole step.
CONTEXT_HEADS = {**{name: 2 * width for name, width in FRAME_HEADS.items()}, "mask": MEL_BANDS}
