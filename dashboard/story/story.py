"""What is stored of a story."""

from typing import Any, Self

from pydantic import Field

from dashboard.story import pins
from dashboard.story.occasion import Occasion
from dashboard.story.topics import BRIEFING, MONTHLY, TOPICS, Views
from dashboard.views.view import View
from engine.data.errors import BadRequest
from engine.data.record import Record
from engine.explore.days import Days

MOST_STEPS = 60
LONGEST_CAPTION, LONGEST_HEADING = 300, 50


class _Step(Record):
    caption: str = Field("", max_length=LONGEST_CAPTION)
    heading: str = Field("", max_length=LONGEST_HEADING)
    """In place of its usual title."""


class Told(_Step):
    """One of Faregate's topics."""

    topic: str

    @property
    def title(self) -> str:
        return self.heading or (TOPICS[self.topic].title if self.topic in TOPICS else self.topic)

    def views(self, here: Occasion) -> Views:
        if self.topic not in TOPICS:
            raise BadRequest(pins.FROM_A_NEWER_RELEASE)
        return TOPICS[self.topic].views(here)


class Pin(_Step):
    """A view from a page."""

    view: str
    fields: dict[str, Any]
    period: Days
    """The page's, when it was pinned."""
    follows: bool
    """Its dates move with the story's period."""

    @classmethod
    def of(cls, view: View, here: Occasion) -> Self:
        """A view of the latest days is taken to be about the latest days, whichever they are."""
        fields, is_latest = view.model_dump(mode="json"), here.days == Days.latest(here.dataset)
        return cls(view=type(view).__name__, fields=fields, period=here.days, follows=is_latest)

    @property
    def title(self) -> str:
        return self.heading or pins.title_of(self.view)

    def views(self, here: Occasion) -> Views:
        view = pins.restored(self.view, self.fields)
        return (pins.moved(view, self.period, here) if self.follows else view,)


Step = Told | Pin


class Story(Record):
    steps: tuple[Step, ...] = ()

    def adding(self, step: Step) -> "Story":
        if len(self.steps) >= MOST_STEPS:
            raise BadRequest(f"A story has at most {MOST_STEPS} steps. Remove one, or start another story.")
        return Story(steps=(*self.steps, step))

    def without(self, at: int) -> "Story":
        return Story(steps=self.steps[:at] + self.steps[at + 1 :])

    def moving(self, at: int, to: int) -> "Story":
        others = self.without(at).steps
        return Story(steps=(*others[:to], self.steps[at], *others[to:]))

    def changing(self, at: int, **changes: Any) -> "Story":
        return Story(steps=(*self.steps[:at], self.steps[at].model_copy(update=changes), *self.steps[at + 1 :]))


BUILT_IN = {
    title: Story(steps=tuple(Told(topic=topic) for topic in topics))
    for title, topics in (("Briefing", BRIEFING), ("Monthly report", MONTHLY))
}
DEFAULT = next(iter(BUILT_IN))
