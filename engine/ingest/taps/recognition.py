"""Tells a table of taps from a table of counts."""

from engine.ingest.cells.terms import is_just
from engine.ingest.options import ImportOptions
from engine.ingest.taps.cards import named_cards, possible_cards, proven_cards
from engine.ingest.taps.directions import worded_actions
from engine.ingest.taps.features import Features
from engine.ingest.taps.places import possible_ends, possible_stations
from engine.ingest.taps.riders import is_mostly_one
from engine.ingest.taps.timing import Timing
from engine.ingest.taps.vocabulary import ID_WORDS, named, named_counts, names_a_code

FEWEST_ROWS = 20
"""Fewer irregular times, with no other sign of taps, may be any log."""


def holds_taps(features: Features, timing: Timing, options: ImportOptions) -> bool:
    """At irregular times a table is taps unless it plainly counts. At round times it must plainly not count."""
    columns = [column for column in features.rows if column not in timing.columns and features.of(column).filled]
    cards, actions = named_cards(features, columns), worded_actions(features, columns, options)
    numbers = [column for column in columns if features.of(column).are_numbers and not _is_explained(column)]
    ends = named(columns, "origin") and named(columns, "destination") if "entry_time" in timing.roles else []
    if not timing.is_irregular:
        cards = [card for card in cards if _is_no_count(features, card, actions)]
        counts = [column for column in numbers if column not in cards[:1] + actions]
        counts = [column for column in counts if not features.of(column).are_identifiers]
        if cards and actions and (features.alternates(cards[0], actions[0]) or _is_personal(features, cards[0])):
            return True
        return bool(cards or ends) and not counts
    if cards or actions:
        return True
    counts = [
        column for column in named_counts(numbers) if not is_mostly_one(features, column) and not _ends_in_code(column)
    ]
    proven = proven_cards(features, possible_cards(features, columns), columns, has_exits=False)
    if counts and not (proven and features.changes(proven[0], counts[0]) == 0):
        return False
    if "entry_time" in timing.roles:
        return bool(ends or proven or possible_ends(features, columns))
    has_place = named(columns, "station") or possible_stations(features, columns, None)
    return bool(has_place or proven) and (len(features.rows) >= FEWEST_ROWS or not numbers)


def _ends_in_code(column: str) -> bool:
    """Such as `exit_no` or `validation_result`, though exits and validations are counted."""
    return is_just(column, f".* ({ID_WORDS}|result|status)")


def _is_personal(features: Features, card: str) -> bool:
    """Many long numbers that each come a few times a day. A ticket's number comes in every interval."""
    return features.of(card).are_identifiers and bool(possible_cards(features, [card]))


def _is_explained(column: str) -> bool:
    """Whether its name says that its numbers are no counts, as `entry_station` does and `station_entries` does not."""
    if named([column], "count"):
        return False
    if named([column], "origin") or named([column], "destination"):
        return True
    is_labelled = names_a_code(column) or any(named([column], role) for role in ("station", "action", "fare"))
    return is_labelled and not named_counts([column])


def _is_no_count(features: Features, card: str, actions: list[str]) -> bool:
    """Under `card` or `token`, short numbers at round times are how many riders paid that way."""
    values = features.of(card)
    if not values.are_numbers:
        return True
    is_unlike_counts = values.are_identifiers and values.recur
    return is_unlike_counts or bool(actions and (names_a_code(card) or features.alternates(card, actions[0])))
