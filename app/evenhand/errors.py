"""The error that the command line shows as a message, without a traceback."""


class UserError(Exception):
    """Something that the user can put right; the message says how."""
