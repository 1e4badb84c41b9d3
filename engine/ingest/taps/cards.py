"""Finds the card: a column with many values, each of which recurs a few times a day."""

from engine.ingest.taps.features import FEWEST_PAIRS, MOST_KINDS, Features
from engine.ingest.taps.vocabulary import named

FEW_VALUES = 12
MOST_TAPS_A_DAY = 8


def named_cards(features: Features, columns: list[str]) -> list[str]:
    """Best first. A category is no card, whatever it is called, and a name whose values recur beats a better one."""
    cards = [column for column in named(columns, "card") if not _is_category(features, column)]
    return sorted(cards, key=lambda column: not features.of(column).recur)


def possible_cards(features: Features, columns: list[str]) -> list[str]:
    """A row's own id never recurs, a station's recurs all day, and money has fractions."""
    return [
        column
        for column in columns
        if (values := features.of(column)).distinct > FEW_VALUES
        and values.filled - values.distinct >= FEWEST_PAIRS
        and values.filled > 0.3 * len(features.rows)
        and not values.are_amounts
        and (values.are_identifiers or not values.are_words)
        and features.taps_a_day(column) <= MOST_TAPS_A_DAY
    ]


def proven_cards(features: Features, possible: list[str], columns: list[str], *, has_exits: bool) -> list[str]:
    """Those whose taps go in and out by turns. With no exits, those that look like card numbers and roam."""
    switches = [column for column in columns if 1 < features.of(column).distinct <= FEW_VALUES]
    alternating = [card for card in possible if any(features.alternates(card, column) for column in switches)]
    if alternating or has_exits:
        return alternating
    return [card for card in possible if features.of(card).are_identifiers and _roams(features, card, columns)]


def _roams(features: Features, card: str, columns: list[str]) -> bool:
    """A gate's number looks like a card's, but it stays at one station."""
    labels = [column for column in columns if 1 < features.of(column).distinct <= features.of(card).distinct / 2]
    fixed = [column for column in labels if features.determines(card, column)]
    is_placed = named(fixed, "station") or any(features.of(column).distinct > MOST_KINDS for column in fixed)
    return len(fixed) < len(labels) and not is_placed


def _is_category(features: Features, column: str) -> bool:
    values = features.of(column)
    if not 0 < values.distinct <= FEW_VALUES or values.filled < 10 * values.distinct:
        return False
    is_label = values.share(r"\D+|\d\d?") > 0.5
    return is_label and not any(features.alternates(column, other) for other in features.rows if other != column)
