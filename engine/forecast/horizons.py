"""Horizons and test periods that suit a dataset."""

from engine.data import words
from engine.data.timeline import DAY, Timeline


def usual_horizons(timeline: Timeline) -> dict[str, int]:
    """Intervals in service, by what a planner would call them."""
    slots = len(timeline.slots)
    horizons = {f"Next {words.duration(timeline.interval).removeprefix('1 ')}": 1}
    if timeline.interval < 180 and slots * timeline.interval > 180:
        horizons["Next 3 hours"] = 180 // timeline.interval
    if timeline.interval < DAY:
        horizons["Next day"] = slots
    return horizons | {"Next 7 days": 7 * slots, "Next 28 days": 28 * slots}


def usual_test_days(timeline: Timeline) -> int:
    return max(1, min(91 if timeline.is_daily else 7, len(timeline.days) // 5))
