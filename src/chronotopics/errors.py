"""The one error and the one warning that users are meant to read."""

import warnings


class ChronotopicsError(ValueError):
    """Bad input or settings. The message names the cause and what to change, in a line or two."""


class UnanswerableError(ChronotopicsError):
    """This model or corpus cannot answer the question. Where many questions are asked, the others go on."""


class ChronotopicsWarning(UserWarning):
    """The work went on, under an assumption that the user should know about."""


def warn(message: str) -> None:
    warnings.warn(message, ChronotopicsWarning, stacklevel=3)
