"""What every request has: a target, a model, and a key that covers all that the result depends on."""

from abc import abstractmethod
from importlib.metadata import version
from typing import Any, ClassVar, Self

import pandas as pd
from pydantic import Field, ValidationError

from engine.data.dataset import RELATED, Dataset
from engine.data.errors import BadRequest
from engine.data.manifest import Record, Target, digest
from engine.data.model import Progress, Registry, explain

RELEASE = version("faregate")


class Spec(Record):
    target: Target
    model: str = "auto"
    settings: dict[str, Any] = Field(default_factory=dict)
    seed: int = Field(0, ge=0, le=1_000_000)

    registry: ClassVar[Registry[Any]]
    also_reads: ClassVar[tuple[str, ...]] = ()
    """Parts beyond the target, the count related to it, and the holidays."""

    @classmethod
    def create(cls, **given: Any) -> Self:
        """Fails with a sentence for the user, before any work starts."""
        try:
            spec = cls(**given)
        except ValidationError as error:
            raise BadRequest(explain(error)) from None
        spec.make_model()
        return spec

    def make_model(self) -> Any:
        return self.registry.create(self.model, self.settings)

    def key(self, dataset: Dataset) -> str:
        model = self.make_model()
        request = self.model_dump(mode="json") | {"settings": model.model_dump(mode="json")}
        return digest([request, model.version, RELEASE, self._readable(dataset).fingerprint])

    def compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        return self._compute(self._readable(dataset), progress)

    def _readable(self, dataset: Dataset) -> Dataset:
        """The work is handed only the parts that its key covers."""
        return dataset.only([self.target, RELATED[self.target], "holidays", *self.also_reads])

    @abstractmethod
    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame: ...

    @abstractmethod
    def describe(self) -> str: ...
