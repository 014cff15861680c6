class ParlanceError(Exception):
    """Parlance could not do what was asked. The message names the cause."""


class InputError(ParlanceError, ValueError):
    """A text, model, gallery or setting is wrong."""


class SetupError(ParlanceError):
    """Node.js or the `parlance` command is missing."""
