"""The errors that squillo raises. Each message tells a singer what to do."""


class SquilloError(Exception):
    """Something a person can put right."""


class AudioError(SquilloError):
    """A recording can't be read, or is past a limit."""


class ModelError(SquilloError):
    """A model folder can't be loaded."""


class DatasetError(SquilloError):
    """Training data is missing or malformed."""


class DocumentError(SquilloError):
    """An analysis document can't be read."""


class OutputError(SquilloError):
    """A result can't be written."""


class OptionError(SquilloError):
    """A call asks for something that doesn't exist or can't be."""
