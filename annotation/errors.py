class InputError(Exception):
    """Something a user sent cannot be used. The message names the cause and is shown to them as it is."""
