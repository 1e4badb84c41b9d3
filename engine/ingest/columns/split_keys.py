"""Finds the columns that divide a place's count at one time: by direction, ticket or gate."""

import numpy as np

from engine.ingest.cells.terms import is_just, says, terms
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import ACTIONS, direction_of, known_action
from engine.ingest.columns.column_map import KEY_ROLES, TIME_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile, group_numbers
from engine.ingest.columns.roles import is_total
from engine.ingest.columns.time_keys import TIME_WORDS, most

ACTION_WORDS = (
    "action|direction|in out|entry exit|movement|event|(tap|deal|trans|txn|event|record|flow) ?(type|code|kind)"
)
SPLIT_WORDS = f"{words.GATE}|{words.LINE}|transfer"
KIND_WORDS = terms(
    "type tipo typ kind class clase category catégorie categoría kategorie group grupo *種別* *类型* *類別* *구분*"
)
NOT_RIDERS = f"{words.COMPARISON}|{words.OF_WHICH}|revenue|{ACTIONS['other']}"
NOT_RAIL_RIDERS = f"{NOT_RIDERS}|{words.OTHER_MODES}|{words.MONEY}|km|kms|miles|percent|{words.AVERAGE}"
FEW_LABELS = 30


def split_role(profile: TableProfile, column: str) -> str | None:
    """`action`, `ticket` or `split`, where the column's labels or its name say so."""
    is_few = profile.distinct(column) <= FEW_LABELS
    # Gates are often called entrances and exits too, but there are more of them.
    if (
        is_few
        and (profile.distinct(column) <= 2 or not says(column, words.GATE))
        and _holds_directions(profile, column)
    ):
        return "action"
    if says(column, words.GATE):
        return "split"
    is_named_action = is_just(column, ACTION_WORDS) or says(column, words.BOTH_WAYS)
    if is_few and is_named_action and "action" not in profile.options.columns:
        return "action"
    if says(column, words.TICKET) or (is_few and most(profile, column, lambda text: says(text, words.TICKET), 0.5)):
        return "ticket"
    return "split" if says(column, SPLIT_WORDS) else None


def _holds_directions(profile: TableProfile, column: str) -> bool:
    actions = [known_action(text, profile.options) for text in profile.texts(column)]
    is_most = actions.count("entry") + actions.count("exit") >= 0.6 * max(len(actions), 1)
    are_places = most(profile, column, lambda text: says(text, "north|south|east|west|main|side|[a-d]|\\d+"), 1)
    return is_most and (bool(profile.options.values) or not are_places)


def assign_split_keys(profile: TableProfile, columns: ColumnMap, labels: list[str]) -> None:
    """A label is a key only if it tells rows apart, and their counts differ. The rest are left out."""
    for name in (*labels, *columns.having("line", "station")):
        _check_all_rail_riders(profile, columns, name)
    roles = {name: split_role(profile, name) for name in labels}
    columns.assign("action", [name for name in labels if roles[name] == "action"][: not columns.first("action")])
    # The finest ticket comes first, so that its coarser groups add nothing.
    for name in sorted(labels, key=lambda name: (roles[name] != "ticket", not roles[name], -profile.distinct(name))):
        keys = columns.having(*KEY_ROLES)
        if name in columns.roles:
            continue
        if profile.distinct(*keys, name) == profile.distinct(*keys) or _is_unique(profile, name):
            columns.leave_out([name], "it tells no rows apart")
        elif not roles[name] and _separates_copies(profile, columns, name):
            columns.leave_out([name], "the rows that it tells apart are copies")
        else:
            is_ticket = roles[name] == "ticket" and not columns.first("ticket") and profile.distinct(name) <= 500
            if not roles[name]:
                _check_unknown(profile, columns, name)
            columns.assign("ticket" if is_ticket else "split", [name])


def _is_unique(profile: TableProfile, column: str) -> bool:
    """A row's own identifier would make every repeated row pass for another gate."""
    return profile.distinct(column) > max(0.9 * len(profile.rows), 20)


def _separates_copies(profile: TableProfile, columns: ColumnMap, column: str) -> bool:
    numbers = [name for name in profile.numeric if name != column and profile.repeats(name) > 0]
    keys = columns.having(*KEY_ROLES)
    separated = profile.distinct(*keys, column) - profile.distinct(*keys)
    differing = profile.distinct(*keys, *numbers) - profile.distinct(*keys)
    is_varied = profile.distinct(*numbers) >= 10
    return is_varied and separated >= 5 and differing < 0.1 * separated


def _check_unknown(profile: TableProfile, columns: ColumnMap, column: str) -> None:
    """Rows are summed over a label that nothing explains only if it looks like a code or is called a kind."""
    texts = profile.texts(column)
    has_digits = most(profile, column, lambda text: any(map(str.isdecimal, text)))
    if _could_be_time(profile, columns, column, has_digits) or _divides_few_times(profile, columns, column):
        columns.questions.append(questions.what_splits(profile.table, column, texts))
        return
    is_part = has_digits or says(column, f"{KIND_WORDS}|{words.AREA}|{words.CODE}") or len(texts) > FEW_LABELS
    if says(column, words.MEASURE) or not is_part:
        columns.questions.append(questions.which_measure(profile.table, column, texts))


def _could_be_time(profile: TableProfile, columns: ColumnMap, column: str, has_digits: bool) -> bool:
    has_calendar = columns.first("time", "date", "period", "year", "month", "count")
    if says(column, f"{TIME_WORDS}|{words.HOUR}") or (has_digits and not has_calendar):
        return True
    values = profile.numbers(column) if column in profile.numeric else np.zeros(1)
    return bool(3 <= np.nanmin(values) <= np.nanmax(values) <= 24) and not columns.first("time", "hour")


def _divides_few_times(profile: TableProfile, columns: ColumnMap, column: str) -> bool:
    """Gates are there every day. A later version of some rows is not."""
    times, cells = columns.having(*TIME_ROLES), group_numbers(profile.rows, columns.having(*KEY_ROLES))
    is_divided = np.bincount(cells)[cells] > 1
    return len(np.unique(group_numbers(profile.rows, times)[is_divided])) < profile.distinct(*times) / 2


def _check_all_rail_riders(profile: TableProfile, columns: ColumnMap, column: str) -> None:
    """Buses, revenue or a budget may be listed among the rows of riders."""
    if column in profile.given or profile.distinct(column) > FEW_LABELS or says(column, f"{words.GATE}|{words.PLACE}"):
        return
    is_ticket = split_role(profile, column) == "ticket"
    texts = [text for text in profile.texts(column) if not is_total(text) and not direction_of(text)]
    others = [text for text in texts if says(text, NOT_RIDERS if is_ticket else NOT_RAIL_RIDERS) and len(text) <= 40]
    is_a_stations_name = columns.roles.get(column) == "station" and len(others) < len(texts) / 5
    if others and len(others) < len(profile.texts(column)) and not is_a_stations_name:
        role = "line" if column in columns.roles else "ticket" if is_ticket else "split"
        columns.questions.append(questions.which_rows(profile.table, column, others, role))
