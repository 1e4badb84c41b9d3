"""Finds station names that differ between files but may be one station. Only the user can say that they are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset

ALIKE = 0.8
SAME_STEM = 0.95
"""For `Hammersmith (Dis)` and `Hammersmith`."""
RESPELT = 0.65
"""How alike two spellings of one word are, at least. `north` and `south` are less so."""
FILLER = {"station", "stn", "metro", "the", "and", "underground", "estacion", "estacao", "stazione"}
ABBREVIATIONS = {"rd": "road", "st": "street", "sq": "square", "ave": "avenue", "av": "avenue", "jn": "junction"}
SIDES = {"north", "south", "east", "west", "upper", "lower", "new", "old", "nord", "sud", "norte", "sur", "ost"}
"""`West Acton` is another station than `Acton`."""
QUALIFIER = re.compile(r"(?P<stem>.*\S)\s*[(\[（](?P<qualifier>[^()]+)[)\]）]")
NUMBERED = re.compile(r"(?P<stem>.*\D)\s\d")
STATION_COLUMNS = ("station", "origin", "destination", "from", "to")


@dataclass(frozen=True)
class Name:
    words: list[str]
    stem: str
    """Its letters, less a qualifier: what is in brackets, or the number that tells it from others in its file."""
    qualifier: str
    parts: list[str]
    """The letters of each name in `Bank & Monument`."""


def lookalikes(groups: Sequence[Iterable[str]], known_matches: Mapping[str, str] | None = None) -> dict[str, str]:
    """Each name to an earlier one that it resembles, the least sure first. Each group is one file's names.

    A file that has both names means two stations by them, unless only letter case or a full stop differs.
    `known_matches` have other evidence, and are kept.
    """
    proposals = dict(known_matches or {})
    known: dict[str, str] = {}
    for group in groups:
        names = list(dict.fromkeys(group))
        taken = {proposals.get(name, name) for name in names}
        new = [name for name in names if name not in proposals and known.get(_folded(name)) != name]
        free = _parsed([name for name in known.values() if name not in taken])
        unmatched = [name for name in new if name not in proposals.values()]
        proposals |= _best_matches(_parsed(unmatched), free) if free else {}
        for name in (name for name in new if name not in proposals):
            if known.setdefault(_folded(name), name) != name:
                proposals[name] = known[_folded(name)]
    return dict(reversed(proposals.items()))


def unplaced(dataset: Dataset) -> tuple[list[str], list[str]]:
    """The counted stations that are not on the network, and the network's stations that have no counts."""
    if dataset.manifest.counted_by != "station":
        return [], []
    counted = {name for target in dataset.station_targets for name in dataset.panel(target).names}
    on_network = set(dataset.network.stations) if dataset.network else counted
    return sorted(counted - on_network), sorted(on_network - counted)


def names_in(table: pd.DataFrame) -> list[str]:
    """The stations that any of its columns names."""
    return [name for column in STATION_COLUMNS if column in table for name in pd.Index(table[column].unique()).dropna()]


def renamed(table: pd.DataFrame, same: Mapping[str, str]) -> pd.DataFrame:
    """With other names in every column of stations."""

    def rename(column: pd.Series) -> pd.Series:
        cells = column.astype("category").cat
        codes, names = pd.factorize(pd.Index([same.get(name, name) for name in cells.categories], dtype="str"), True)
        new = pd.Categorical.from_codes(np.append(codes, -1).astype(np.int32)[cells.codes], names)
        return pd.Series(new if column.dtype == "category" else new.astype("str"), column.index)

    return table.assign(**{column: rename(table[column]) for column in STATION_COLUMNS if column in table})


def _best_matches(new: dict[str, Name], free: dict[str, Name]) -> dict[str, str]:
    """The surest first. A name that fits two equally gets neither, and only platforms share a match."""
    scores = [
        (score, name, other) for name in new for other in free if (score := _likeness(new[name], free[other])) >= ALIKE
    ]
    ties = Counter((score, name) for score, name, _ in scores)
    matches: dict[str, str] = {}
    stems: dict[str, str] = {}
    undecided = set()
    for score, name, other in sorted(scores, reverse=True):
        if ties[score, name] > 1:
            undecided.add(name)
        elif name not in matches and name not in undecided:
            is_platform = stems.get(other) == new[name].stem and not free[other].qualifier
            if other not in stems or is_platform:
                matches[name], stems[other] = other, new[name].stem
    return matches


def _parsed(names: list[str]) -> dict[str, Name]:
    numbered = Counter(match["stem"] for name in names if (match := NUMBERED.fullmatch(name)))
    parsed = {}
    for name in names:
        stem, qualifier = name, ""
        if match := QUALIFIER.fullmatch(name):
            stem, qualifier = match["stem"], match["qualifier"]
        elif (match := NUMBERED.fullmatch(name)) and numbered[match["stem"]] > 1:
            stem, qualifier = match["stem"], name[-1]
        parts = [_letters(part) for part in re.split("[&/+]", stem)]
        parsed[name] = Name(_words(name), _letters(stem), _letters(qualifier), parts)
    return parsed


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _letters(name: str) -> str:
    return "".join(_words(name))


def _words(name: str) -> list[str]:
    """Less accents, punctuation, filler, and a code in front (`11-Baiyappanahalli`)."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    bare = re.sub(r"^\d+\s*[-_:.]\s*(?=\D)|^\(\d+\)|[站駅]$|['’]", "", unicodedata.normalize("NFC", bare).casefold())
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=\w\w)역$", "", bare))
    return [ABBREVIATIONS.get(word, word) for word in words if word not in FILLER] or words


def _likeness(one: Name, other: Name) -> float:
    left, right = "".join(one.words), "".join(other.words)
    if left == right or left.lstrip("0") == right.lstrip("0"):
        return 1
    if one.stem == other.stem:
        short, long = sorted((one.qualifier, other.qualifier), key=len)
        abbreviates = long.startswith(short) and not short[-1:].isdigit()  # (B) and (Bak), but not (1) and (12)
        return SAME_STEM + 0.01 * bool(short) if abbreviates else 0
    if right == one.parts[0] or left == other.parts[0]:
        return SAME_STEM - 0.01
    if re.findall(r"\d+", left) != re.findall(r"\d+", right) or min(len(left), len(right)) < 4:
        return 0
    return _likeness_of_words(one.words, other.words)


def _likeness_of_words(one: list[str], other: list[str]) -> float:
    short, long = sorted((one, other), key=lambda words: len("".join(words)))
    initials = "".join(word[0] for word in long[:-1]) + long[-1]
    is_within = set(short) <= set(long) and not (set(long) - set(short)) & SIDES
    if "".join(short) == initials or is_within:  # SV Road; Majestic
        return ALIKE + 0.05 * len("".join(short)) / len("".join(long))
    matcher = SequenceMatcher(None, "".join(one), "".join(other))
    if matcher.real_quick_ratio() < ALIKE or matcher.quick_ratio() < ALIKE:
        return 0
    # A long word in common must not hide that the rest is another word: Clapham Common, Clapham Junction.
    own, others = ("".join(word for word in a if word not in b) for a, b in ((one, other), (other, one)))
    if {own, others} <= SIDES or (one[0][0] != other[0][0] and matcher.ratio() < 0.9):
        return 0
    is_shortened = own and others and (own.startswith(others) or others.startswith(own))
    return matcher.ratio() if is_shortened or SequenceMatcher(None, own, others).ratio() >= RESPELT else 0
