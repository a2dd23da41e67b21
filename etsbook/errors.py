"""The one exception family. Each message names the place, the value and the way out."""


class EtsbookError(ValueError):
    """Something that the user can put right; the command prints it without a traceback."""


class DataError(EtsbookError):
    """The history cannot be read, or does not suit the model."""


class OptionError(EtsbookError):
    """An option is unknown, out of range, or would be ignored."""
