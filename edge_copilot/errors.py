"""Errors whose message is written for the person who will read it."""


class CopilotError(Exception):
    """Something the user can put right. The command line prints the message and exits with 2."""


class PackError(CopilotError):
    """A pack is missing or malformed."""


class PlanError(CopilotError):
    """A plan cannot be read, or does not fit the pack."""


class StoreError(CopilotError):
    """The home folder cannot be read or written."""


class InputError(CopilotError):
    """A file, question or argument cannot be used."""
