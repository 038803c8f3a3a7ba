"""The errors that squillo raises. Each message tells a singer what to do."""


class SquilloError(Exception):
    """Something a person can put right."""


class AudioError(SquilloError):
    """A recording can't be read, or is past a limit."""


class ModelError(SquilloError):
    """A model folder can't be loaded."""


class DatasetError(SquilloError):
    """Training data is missing or malformed."""
