"""Roles that several kinds of table share, for the readers that go by a column's name and the kind of its values."""

from engine.ingest.cells.terms import containing
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.roles import WHEN, Holds, Role

TIME = Role(
    [r"(date ?)?time( ?stamp)?", containing("start|from|begin"), containing(f"{words.TIME}|{words.DATE}")],
    Holds.MOMENT,
    must_be_sure=True,
)
DATE = Role([r"date|day|time", containing(f"{words.DATE}|{words.TIME}")], WHEN)
HOUR = Role(
    [r"hours?|hr|time|hour of day", containing("start|from"), containing(f"{words.HOUR}|time|period|interval")],
    Holds.CLOCK,
)
STATION = Role(
    [rf"({words.PLACE})( name)?", rf"(.* )?({words.PLACE}).* name", containing(words.PLACE), "name|location|site"]
)


def _end_of_trip(side: str, bare: str) -> Role:
    place = rf"({side}) ({words.PLACE})|({words.PLACE}) ({side})"
    return Role([rf"(({place})|{bare}) name", bare, place, rf"(({place})|{bare}) .*"])


def _riders(direction: str) -> Role:
    return Role([direction, rf"total ({direction})", containing(direction)], Holds.NUMBER, must_be_sure=True)


RIDERSHIP_ROLES = {
    "time": TIME,
    "date": DATE,
    "card": Role(
        [
            r"(smart ?)?card ?(id|no|num|number|hash|code|key|serial)?|卡号",
            containing("(card|user|customer|passenger|rider|media|ticket|account) ?(id|no|number|hash)|uid|token|pan"),
        ],
        Holds.ANYTHING,
    ),
    "origin": _end_of_trip(words.FROM, words.ORIGIN),
    "destination": _end_of_trip(words.TO, words.DESTINATION),
    "hour": HOUR,
    "entries": _riders(words.ENTRY),
    "exits": _riders(words.EXIT),
    "station": STATION,
    "count": Role([words.RIDERS, containing(f"{words.RIDERS}|value"), "total|n"], Holds.NUMBER, must_be_sure=True),
    "action": Role(
        [
            "action|direction|in out|entry exit|movement|event",
            containing(
                "(tap|deal|trans|transaction|txn|event|record|flow) ?(type|code|kind)|action|direction|交易类型"
            ),
        ]
    ),
}
