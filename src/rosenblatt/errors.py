"""The error for a problem that the user can fix."""


class InputError(ValueError):
    """Bad data, file or option. The message gives the place, the cause and the remedy."""
