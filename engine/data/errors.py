"""Every error that a user can cause. Its text is a sentence for them, with the cause and the remedy."""

import re
from collections.abc import Sequence

from engine.data.remedies import in_page_terms, in_python_terms


class FaregateError(Exception):
    """Shown to the user without a traceback. Its text names options as Python takes them."""

    def __str__(self) -> str:
        return in_python_terms(self.in_command_terms)

    @property
    def in_command_terms(self) -> str:
        return super().__str__()

    @property
    def in_page_terms(self) -> str:
        return in_page_terms(self.in_command_terms)


class BadFile(FaregateError):
    """A file cannot be read as it stands."""

    def __init__(self, file: str, problem: str) -> None:
        super().__init__(f"{file}: {problem}")
        self.file = file


class Ambiguous(BadFile):
    """A file can be read in several ways, and the import option named here says which."""

    def __init__(self, file: str, problem: str, *, option: str, choices: Sequence[str] = ()) -> None:
        super().__init__(file, problem)
        self.option = option
        self.choices = tuple(choices)
        self.roles_so_far: dict[str, str] = {}
        """Where the question is about one column, what the others were taken to be."""

    @property
    def without_remedy(self) -> str:
        """For a page, which asks with controls, not with the command's options."""
        cause = re.split(r"(?<=\.) (?=[A-Z][^.]*--[a-z])", str(self))[0]
        return f"{cause} Please answer below."


class Damaged(FaregateError):
    """A file that Faregate stored is no longer what it wrote."""


class CannotWrite(FaregateError):
    """The disk is full, or the workspace is read-only."""


class BadRequest(FaregateError):
    """A name, option or setting is not one that Faregate knows."""


class MissingPart(FaregateError):
    """The dataset lacks the part that the request needs."""


class NotEnoughData(FaregateError):
    """The dataset is too short or too empty for the request."""


class TooLarge(FaregateError):
    """The input is past a stated limit."""


class Cancelled(FaregateError):
    """The user stopped a run."""


class FaregateWarning(UserWarning):
    """Something that the user should know about a result."""
