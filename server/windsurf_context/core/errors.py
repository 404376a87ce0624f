"""The one error that users see."""


class ContextError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
