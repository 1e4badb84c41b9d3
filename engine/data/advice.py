"""A warning that may name an option."""

from engine.data.errors import FaregateWarning
from engine.data.remedies import in_python_terms


class Advice(FaregateWarning):
    """Its text names options as Python takes them, as an error's does."""

    def __str__(self) -> str:
        return in_python_terms(self.in_command_terms)

    @property
    def in_command_terms(self) -> str:
        return super().__str__()
