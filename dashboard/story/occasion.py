"""The data and the period that a question is asked of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dashboard.views.terms import in_own_terms
from dashboard.views.view import Rendered, Subject, View
from engine.data.dataset import Dataset
from engine.explore.days import Days
from engine.runs.runs import Run
from engine.runs.specs.every import AnySpec
from engine.runs.workspace import Version, Workspace

Render = Callable[[View], Rendered]


@dataclass(frozen=True)
class Occasion:
    workspace: Workspace
    version: Version
    days: Days

    @cached_property
    def dataset(self) -> Dataset:
        return self.workspace.open(self.version)

    @property
    def subject(self) -> Subject:
        return Subject(self.dataset, self.result)

    def run(self, spec: AnySpec) -> Run:
        return Run.of(self.workspace, self.version, spec)

    def result(self, spec: AnySpec) -> pd.DataFrame:
        return self.run(spec).execute()

    def render(self, view: View) -> Rendered:
        if view.needs_dates:
            self.dataset.check_dated("This view")
        return in_own_terms(view.render(self.subject), self.dataset)
