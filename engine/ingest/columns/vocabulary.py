"""What agencies call the columns of ridership files, and the two directions through a gate."""

import re

from engine.data import words
from engine.data.errors import Ambiguous
from engine.ingest.columns.roles import WHEN, Holds, Role, containing, plain
from engine.ingest.formats.table import Table
from engine.ingest.options import ImportOptions

PLACE = (
    "stations?|stops?|stn|stationname|stationid|gare|estaci[oó]n|estação|stazione|bahnhof|haltestelle|.*站点?|站名|駅名?|"
    "역명?"
)
ENTRIES = (
    "entry|entries|enter(ed|ing)?|entrances?|inflow|tap ?ins?|check ?ins?|boardings?|entr[ée]es?|entradas?|einsteiger|"
    ".*[进入]站.*|승차"
)
EXITS = "exits?|exit(ed|ing)|outflow|tap ?outs?|check ?outs?|alightings?|sorties?|salidas?|aussteiger|.*出站.*|하차"
# Too common in other phrases to say, by themselves, what a file holds.
ENTRY, EXIT = f"{ENTRIES}|in", f"{EXITS}|out"
FROM = f"origin|orig|from|o|source|start|board(ing)?|{ENTRY}"
TO = f"destination|dest|to|d|target|end|alight(ing)?|{EXIT}"
RIDERS = "ridership|riders|passengers?|pax|counts?|trips|journeys|flow|volume|validations|taps|value|客流量?|人数"
ACTIONS = {
    "bus": "bus|巴士|公交.*",
    "other": "top ?up|recharge|reload|refund|purchase|sale|add value|balance.*|充值",
    "entry": f"{ENTRY}|ent|inbound tap|touch on|tap on|on",
    "exit": f"{EXIT}|ext|touch off|tap off|off",
}


def end_of_trip(side: str, bare: str) -> Role:
    place = rf"({side}) ({PLACE})|({PLACE}) ({side})"
    return Role([rf"(({place})|{bare}) name", bare, place, rf"(({place})|{bare}) .*"])


def _riders(direction: str) -> Role:
    return Role([direction, rf"total ({direction})", containing(direction)], Holds.NUMBER, must_be_sure=True)


TIME = Role(
    [r"(date ?)?time( ?stamp)?", containing("start|from|begin"), containing("time|timestamp|datetime|date|时间")],
    Holds.MOMENT,
    must_be_sure=True,
)
DATE = Role([r"date|day|time", containing("date|day|time|timestamp|datetime|datum|fecha|jour|日期")], WHEN)
HOUR = Role(
    [
        r"hours?|hr|time|hour of day",
        containing("start|from"),
        containing("hours?|time|period|interval|slot|heure|hora|stunde|时段"),
    ],
    Holds.CLOCK,
)
STATION = Role([rf"({PLACE})( name)?", rf".*({PLACE}).* name", containing(PLACE), "name|location|site"])
WHEN_ROLES = {"time": TIME, "date": DATE}
RIDERSHIP_ROLES = WHEN_ROLES | {
    "card": Role(
        [
            r"(smart ?)?card ?(id|no|num|number|hash|code|key|serial)?|卡号",
            containing("(card|user|customer|passenger|rider|media|ticket|account) ?(id|no|number|hash)|uid|token|pan"),
        ],
        Holds.ANYTHING,
    ),
    "origin": end_of_trip(FROM, "origin|orig|from|o|起点"),
    "destination": end_of_trip(TO, "destination|dest|to|d|终点"),
    "hour": HOUR,
    "transfers": _riders("transfers?"),
    "entries": _riders(ENTRY),
    "exits": _riders(EXIT),
    "station": STATION,
    "count": Role(["trips|journeys", RIDERS, containing(RIDERS), "total|n"], Holds.NUMBER, must_be_sure=True),
    "action": Role(
        [
            "action|direction|in out|entry exit|movement|event",
            containing(
                "(tap|deal|trans|transaction|txn|event|record|flow) ?(type|code|kind)|action|direction|交易类型"
            ),
        ]
    ),
    "state": Role(["state"], Holds.TEXT),
}


def names_direction(text: str) -> str | None:
    """`entries`, `exits` or `transfers`, if a file's or sheet's name says one and only one of them."""
    patterns = {"entries": ENTRIES, "exits": EXITS, "transfers": "transfers?"}
    named = [target for target, pattern in patterns.items() if re.fullmatch(containing(pattern), plain(text))]
    return named[0] if len(named) == 1 else None


def split_direction(column: str) -> tuple[str, str | None]:
    """`08:00 In` as `08:00` and `entries`."""
    for target, word in (("entries", ENTRY), ("exits", EXIT)):
        for pattern in (rf"(?P<rest>.+?)[ _(-]+({word})\)?", rf"({word})[ _:-]+(?P<rest>.+)"):
            if match := re.fullmatch(pattern, column, re.I):
                return match["rest"], target
    return column, None


def known_action(code: str, options: ImportOptions) -> str | None:
    """`entry`, `exit`, `bus` or `other`: as the user said, or as the word says. A number says nothing."""
    for action, codes in options.values.items():
        if code.casefold() in (given.strip().casefold() for given in codes):
            return action
    named = [action for action, pattern in ACTIONS.items() if re.fullmatch(containing(pattern), plain(code))]
    return None if named == ["entry", "exit"] else next(iter(named), None)


def which_action(table: Table, column: str, codes: list[str]) -> Ambiguous:
    problem = (
        f"column '{column}' has {words.listing(map(repr, codes), 8)}, and Faregate will not guess what that "
        "means. Name each with --value entry=CODE, --value exit=CODE, --value bus=CODE or --value other=CODE."
    )
    return Ambiguous(table.name, problem, option="values", choices=codes)
