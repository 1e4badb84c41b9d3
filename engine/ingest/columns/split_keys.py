"""Finds the columns that divide a place's count at one time: by direction, ticket or gate."""

import numpy as np

from engine.ingest.cells.terms import is_just, says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, known_action
from engine.ingest.columns.column_map import KEY_ROLES, TIME_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile, group_numbers
from engine.ingest.columns.roles import is_total
from engine.ingest.columns.time_keys import TIME_WORDS, most

ACTION_WORDS = (
    "action|direction|in out|entry exit|movement|event|(tap|deal|trans|txn|event|record|flow) ?(type|code|kind)"
)
SPLIT_WORDS = f"{words.GATE}|{words.LINE}|transfer"
NOT_RAIL_RIDERS = (
    f"{words.OTHER_MODES}|{words.MONEY}|km|kms|miles|percent|{words.AVERAGE}|max|maxim\\S*|minim\\S*|median"
)
FEW_LABELS = 30


def split_role(profile: TableProfile, column: str) -> str | None:
    """`action`, `ticket` or `split`, where the column's name or its labels say so."""
    is_few = profile.distinct(column) <= FEW_LABELS
    if says(column, words.GATE):
        return "split"
    if is_few and most(profile, column, lambda text: known_action(text, profile.options) in ("entry", "exit"), 0.6):
        return "action"
    if (
        is_few
        and "action" not in profile.options.columns
        and (is_just(column, ACTION_WORDS) or says(column, words.BOTH_WAYS))
    ):
        return "action"
    if says(column, words.TICKET) or (is_few and most(profile, column, lambda text: says(text, words.TICKET), 0.5)):
        return "ticket"
    return "split" if says(column, SPLIT_WORDS) else None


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
    """Rows are summed over a label that nothing explains, unless it could be a time or a later version of a row."""
    if says(column, words.MEASURE) and profile.distinct(column) <= FEW_LABELS:
        columns.questions.append(questions.which_measure(profile.table, column, profile.texts(column)))
    times, keys = columns.having(*TIME_ROLES), columns.having(*KEY_ROLES)
    cells = group_numbers(profile.rows, keys)
    is_divided = np.bincount(cells)[cells] > 1
    divided_times = len(np.unique(group_numbers(profile.rows, times)[is_divided]))
    has_digits = most(profile, column, lambda text: any(map(str.isdecimal, text)))
    has_calendar = columns.first("time", "date", "period", "year", "month")
    could_be_hours = (
        column in profile.numeric
        and 3 <= np.nanmin(profile.numbers(column)) <= np.nanmax(profile.numbers(column)) <= 24
    )
    could_be_time = says(column, TIME_WORDS) or (has_digits and not has_calendar and not columns.having("count"))
    if (
        divided_times < profile.distinct(*times) / 2
        or could_be_time
        or (could_be_hours and not columns.first("time", "hour"))
    ):
        columns.questions.append(questions.what_splits(profile.table, column, profile.texts(column)))


def _check_all_rail_riders(profile: TableProfile, columns: ColumnMap, column: str) -> None:
    """Buses, or revenue, may be listed among the rows of riders."""
    if column in profile.given or profile.distinct(column) > FEW_LABELS or split_role(profile, column) == "ticket":
        return
    texts = [text for text in profile.texts(column) if not is_total(text) and not direction_of(text)]
    others = [text for text in texts if says(text, NOT_RAIL_RIDERS) and len(text) <= 40]
    if columns.roles.get(column) == "station" and len(others) < len(texts) / 5:  # Such as the one at the bus terminal.
        return
    if others and len(others) < len(profile.texts(column)) and not says(column, f"{words.GATE}|{words.PLACE}"):
        role = "line" if column in columns.roles else "split"
        columns.questions.append(questions.which_rows(profile.table, column, others, role))
