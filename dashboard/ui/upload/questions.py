"""What the files cannot say for themselves, asked as the options of an import."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

import streamlit as st

from dashboard.ui.text import plain
from engine.data.errors import Ambiguous

QUESTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "date_order": ("Which comes first in a date?", {"dmy": "The day", "mdy": "The month"}),
    "decimal": ("Which is the decimal mark?", {".": "The point", ",": "The comma"}),
    "cumulative": ("What are the counts?", {True: "Running counters", False: "Riders per interval"}),
    "match_names": ("Are these pairs of names the same stations?", {True: "Yes", False: "No"}),
}


def answers_to(questions: Mapping[str, Ambiguous]) -> dict[str, Any]:
    """The time zone, the interval and the encoding are among the other options."""
    answers: dict[str, Any] = {}
    for option, question in questions.items():
        if option in QUESTIONS:
            label, choices = QUESTIONS[option]
            if option == "match_names":
                st.caption(plain("; ".join(question.choices)))
            answers[option] = st.radio(
                label, list(choices), None, choices.__getitem__, horizontal=True, key=f"answer-{option}"
            )
        elif option == "values":
            with st.container(horizontal=True):
                meanings = {
                    code: st.selectbox(
                        plain(f"Code {code} means"),
                        ["entry", "exit", "bus", "other"],
                        None,
                        key=f"answer-code-{code}",
                        width=170,
                    )
                    for code in question.choices
                }
            if all(meanings.values()):
                answers[option] = {
                    action: [code for code in meanings if meanings[code] == action] for action in meanings.values()
                }
    return answers


def other_options(questions: Mapping[str, Ambiguous]) -> dict[str, Any]:
    asked = {"timezone", "interval", "encoding"} & set(questions)
    with st.expander("Holidays, time zone and other options", expanded=bool(asked)), st.container(horizontal=True):
        return {
            "country": st.text_input("Country, for holidays", placeholder="IN, or US-MA", width=170) or None,
            "timezone": st.selectbox("Time zone", sorted(available_timezones()), None, width=220),
            "day_start": st.text_input("Service day starts", placeholder="03:00", width=150) or None,
            "interval": st.selectbox(
                "Sum to", ["5min", "10min", "15min", "30min", "1h", "1d"], None, placeholder="As it is", width=130
            ),
            "od_stamp": st.selectbox("OD is stamped by", ["entry", "exit"], None, placeholder="Work it out", width=160),
            "transfer_window": st.number_input("Minutes to a bus", 1, 240, None, placeholder="30", width=150),
            "longest_trip": st.number_input("Longest trip, minutes", 10, 1440, None, placeholder="240", width=150),
            "encoding": st.text_input("Text encoding", placeholder="Work it out", width=150) or None,
            "all_routes": st.checkbox("Take a GTFS feed's buses too") or None,
            "simulated": st.checkbox("These data are simulated") or None,
        }
