"""Finds station names that differ between files but may be one station. Only the user can say that they are."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

import pandas as pd

from engine.data.dataset import Dataset

ALIKE = 0.8
FILLER = {"station", "stn", "metro", "the"}
ABBREVIATIONS = {"rd": "road", "st": "street", "sq": "square", "ave": "avenue", "av": "avenue", "jn": "junction"}
STATION_COLUMNS = ("station", "origin", "destination", "from", "to")


def lookalikes(groups: Sequence[Iterable[str]]) -> dict[str, str]:
    """Each name to an earlier one that it resembles, the least sure first. Each group is one file's names.

    A file that has both names means two stations by them, unless only letter case or a full stop differs.
    """
    proposals: dict[str, str] = {}
    known: dict[str, str] = {}
    for group in groups:
        names = list(dict.fromkeys(group))
        taken = {proposals.get(name, name) for name in names}
        new = [name for name in names if name not in proposals and known.get(_folded(name)) != name]
        free = {name: _words(name) for name in known.values() if name not in taken}
        scores = [
            (_likeness(words, free[other]), name, other) for name in new for words in [_words(name)] for other in free
        ]
        for score, name, other in sorted(scores, reverse=True):
            if score >= ALIKE and name not in proposals and other not in taken:
                proposals[name] = other
                taken.add(other)
        for name in (name for name in new if name not in proposals):
            if known.setdefault(_folded(name), name) != name:
                proposals[name] = known[_folded(name)]
    return dict(reversed(proposals.items()))


def unplaced(dataset: Dataset) -> tuple[list[str], list[str]]:
    """The counted stations that are not on the network, and the network's stations that have no counts."""
    counted = {name for target in dataset.station_targets for name in dataset.panel(target).names}
    on_network = set(dataset.network.stations) if dataset.network else counted
    return sorted(counted - on_network), sorted(on_network - counted)


def names_in(table: pd.DataFrame) -> list[str]:
    return [name for column in STATION_COLUMNS if column in table for name in table[column].dropna().unique()]


def renamed(table: pd.DataFrame, same: Mapping[str, str]) -> pd.DataFrame:
    def rename(column: pd.Series) -> pd.Series:
        new = column.map(lambda name: same.get(name, name))
        return new.astype("category" if isinstance(column.dtype, pd.CategoricalDtype) else "str")

    return table.assign(**{column: rename(table[column]) for column in STATION_COLUMNS if column in table})


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _words(name: str) -> list[str]:
    """Less accents, punctuation, filler, and a code in front (`11-Baiyappanahalli`)."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    words = re.findall(r"[^\W_]+", re.sub(r"^\d+\s*[-_:.]\s*(?=\D)|站$", "", bare.casefold()))
    return [ABBREVIATIONS.get(word, word) for word in words if word not in FILLER] or words


def _likeness(one: list[str], other: list[str]) -> float:
    left, right = "".join(one), "".join(other)
    if left == right or left.lstrip("0") == right.lstrip("0"):
        return 1
    if re.findall(r"\d+", left) != re.findall(r"\d+", right) or min(len(left), len(right)) < 4:
        return 0
    short, long = sorted((one, other), key=lambda words: len("".join(words)))
    initials = "".join(word[0] for word in long[:-1]) + long[-1]
    if "".join(short) == initials or set(short) <= set(long):  # SV Road; Majestic
        return ALIKE + 0.05 * len("".join(short)) / len("".join(long))
    matcher = SequenceMatcher(None, left, right)
    return matcher.ratio() if matcher.real_quick_ratio() >= ALIKE and matcher.quick_ratio() >= ALIKE else 0
