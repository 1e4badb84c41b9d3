"""The editor in which experts compare factors, two at a time. Every click is saved."""

from collections.abc import Sequence

import streamlit as st

from dashboard.ui import session
from dashboard.ui.confirm import ask_first
from dashboard.ui.show import render, show
from dashboard.ui.text import plain
from dashboard.views.drivers.experts import ExpertConsistency, in_words
from engine.data import words
from engine.data.manifest import digest
from engine.drivers.ahp import ACCEPTABLE_RATIO, MOST_FACTORS, SCALE, Comparisons, Expert, Factors
from engine.drivers.effect import Factor
from engine.runs.documents import Documents
from engine.runs.workspace import MAX_NAME_LENGTH

UNMEASURED = ("Fares", "Road congestion", "Train frequency")
FEWEST_OFFERED = 4
# No two buttons may read the same, so each points at the factor that it favours.
STEPS = {times: f"◂{times:.0f}" if times > 1 else f"{1 / times:.0f}▸" for times in SCALE} | {1: "Equal"}


def experts() -> Documents[Expert]:
    here = session.current()
    return here.workspace.documents(here.version.name, "experts", Expert)


def factors(measured: Sequence[str]) -> tuple[str, ...]:
    """As saved; until then, those that the data can rank too, made up to a few."""
    if saved := _factor_lists().all():
        return saved["factors"].names
    offered = dict.fromkeys([*measured, *UNMEASURED, Factor.RAIN])
    return tuple(sorted(map(str, list(offered)[: max(len(measured), FEWEST_OFFERED)])))


def editor(names: tuple[str, ...]) -> None:
    panel = experts().all()
    if not panel:
        st.subheader("What do your experts think?", anchor=False)
        st.write(
            "Add yourself or a colleague, and say which of two things moves ridership more. "
            f"{words.plural(max(len(names) - 1, 1), 'answer')} give a ranking to put beside the data's; more check it."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Expert", list(panel), key="expert", bind="query-params", width=240) if panel else None
        with st.form("add-expert", clear_on_submit=True, border=False, width=380):
            row = st.container(horizontal=True, vertical_alignment="bottom")
            row.text_input("New expert", max_chars=MAX_NAME_LENGTH, key="new-expert", placeholder="A name or a role")
            row.form_submit_button("Add", icon=":material/person_add:", on_click=_add, args=[names])
        with st.popover("Factors", icon=":material/tune:"):
            st.session_state["factors"] = list(names)
            st.multiselect(
                "What every expert compares. Type to add your own.",
                list(dict.fromkeys([*map(str, Factor), *UNMEASURED, *names])),
                key="factors",
                max_selections=MOST_FACTORS,
                accept_new_options=True,
                on_change=lambda: _save_factors(st.session_state["factors"]),
                width=460,
            )
        if name:
            ask_first("Remove", f"This removes {name} and their answers", lambda: experts().delete(name))
    if len(names) < 2:
        st.info("Choose at least two factors to compare.", icon=":material/info:")
    elif name:
        answers, view = panel[name].compare(names), ExpertConsistency(name=name, factors=names, expert=panel[name])
        _questions(name, answers)
        with st.container():
            _misfit(name, answers)
        show(view)
        with st.expander("The answers as a matrix"):
            st.dataframe(render(view).table, hide_index=True)


def _questions(name: str, answers: Comparisons) -> None:
    st.subheader("Which of each pair moves ridership more, and how many times as much?", anchor=False)
    st.caption(
        "Click on the side of the one that does: 3 is moderately more, 5 strongly, 9 overwhelmingly. "
        "Skip a pair that you cannot judge; click an answer again to take it back."
    )
    with st.container(border=True, height=310 if len(answers.pairs) > 6 else "content", gap="xsmall"):
        for pair in answers.pairs:
            first, second = (answers.factors[each] for each in pair)
            key = f"pair-{digest([name, first, second])}"
            st.session_state[key] = next((step for step in SCALE if abs(step - answers.matrix[pair]) < 1e-9), None)
            row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False)
            row.text(first, width=115, text_alignment="right")
            row.segmented_control(
                plain(f"{first} against {second}"),
                SCALE,
                format_func=STEPS.__getitem__,
                key=key,
                on_change=_clicked,
                args=[key, name, first, second],
                label_visibility="collapsed",
                size="small",
            )
            row.text(second, width=115)


def _misfit(name: str, answers: Comparisons) -> None:
    if misfit := answers.least_consistent:
        fitting = misfit.fitting
        advice = (
            f"The answer that fits least is “{in_words(misfit.given)}”. The others imply “{in_words(fitting)}”, "
            f"which would bring the consistency ratio from {words.percent(answers.consistency_ratio)} to "
            f"{words.percent(misfit.ratio_if_changed)}."
        )
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            (st.warning if answers.consistency_ratio > ACCEPTABLE_RATIO else st.info)(plain(advice))
            st.button("Change it", on_click=_judge, args=[name, fitting.first, fitting.second, fitting.times])


def _factor_lists() -> Documents[Factors]:
    here = session.current()
    return here.workspace.documents(here.version.name, "factors", Factors)


def _save_factors(names: Sequence[str]) -> None:
    _factor_lists().save("factors", Factors(names=tuple(names)))


def _add(names: tuple[str, ...]) -> None:
    """Fixes the factors too, so that newer data does not change the questions."""
    if name := " ".join(st.session_state["new-expert"].split()):
        _save_factors(names)
        experts().save(name, experts().all().get(name, Expert()))
        st.session_state["expert"] = name


def _clicked(key: str, name: str, first: str, second: str) -> None:
    _judge(name, first, second, st.session_state[key])


def _judge(name: str, first: str, second: str, times: float | None) -> None:
    experts().save(name, experts().all().get(name, Expert()).judging(first, second, times))
