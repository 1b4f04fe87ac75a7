"""The error that users can mend."""


class InputError(ValueError):
    """Bad data, file or option. The message gives the place, the cause and the remedy."""
