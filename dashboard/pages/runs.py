import streamlit as st

from dashboard.ui import session
from dashboard.ui.controls import TARGET_NAMES
from dashboard.ui.text import plain
from dashboard.ui.watch import label, progress_bar
from engine.data import words
from engine.data.words import GB
from engine.runs import worker
from engine.runs.cache import MAX_LIMIT_GB, Cache
from engine.runs.runs import Run, list_runs, trim_cache

PAGE_SIZE = 12


def origin(run: Run) -> str:
    spec = run.request.spec
    defaults = spec.registry.create(spec.model).model_dump()
    changed = [
        f"{name.replace('_', ' ')} {value}"
        for name, value in spec.make_model().model_dump().items()
        if value != defaults[name]
    ]
    return " · ".join(
        [str(run.request.dataset), TARGET_NAMES[spec.target], *changed, words.moment(run.request.asked, 1)]
    )


def took(seconds: float) -> str:
    return words.plural(max(round(seconds), 1), "second") if seconds < 90 else words.duration(round(seconds / 60))


def under_way() -> None:
    worker.wake(workspace)
    if [run.key for run in list_runs(workspace, "jobs") if run.status().is_active] != [run.key for run in active]:
        st.rerun()
    for run in jobs:
        status = run.status()
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap="xsmall"):
                if status.is_active:
                    progress_bar(run, status)
                else:
                    st.error(plain(f"{label(run)}: {status.error}"), icon=":material/error:")
                st.caption(plain(origin(run)))
            if not status.is_active and st.button("Try again", key=f"again-{run.key}", icon=":material/replay:"):
                again = Run.of(workspace, run.request.dataset, run.request.spec)  # Its data may have changed.
                run.cancel()
                worker.submit(again)
                st.rerun()
            if st.button("Cancel" if status.is_active else "Dismiss", key=f"cancel-{run.key}"):
                run.cancel()
                st.rerun()


def set_limit() -> None:
    cache.set_limit(st.session_state["cache-limit"])
    trim_cache(workspace)


def cache_controls() -> None:
    with st.popover("Size limit", icon=":material/tune:"), st.form("limit", border=False):
        st.write("Past the limit, the results that were used longest ago are deleted.")
        gigabytes = cache.limit() / GB
        st.number_input("Limit, in GB", min(gigabytes, 0.01), float(MAX_LIMIT_GB), gigabytes, 0.5, key="cache-limit")
        st.form_submit_button("Set the limit", type="primary", on_click=set_limit)
    with st.popover("Empty the cache", icon=":material/delete_sweep:", disabled=not sizes):
        st.write("Results and trained models will have to be computed again, for everyone who uses this workspace.")
        st.button(
            f"Delete {words.plural(len(sizes), 'result')}", type="primary", on_click=trim_cache, args=(workspace, 0)
        )


def show_cached(run: Run) -> None:
    seconds = took(run.status().report.seconds)
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap=None):
            st.write(plain(label(run)))
            st.caption(plain(f"{origin(run)} · took {seconds} · {words.size(sizes.get(run.key, 0))}"))
        with st.popover("Delete", icon=":material/delete:", type="tertiary", key=f"ask-{run.key}"):
            st.write(f"Computing it again would take about {seconds}.")
            st.button("Delete this result", key=f"delete-{run.key}", type="primary", on_click=run.delete)


workspace = session.current().workspace
cache = Cache(workspace)
sizes = {entry.key: entry.size for entry in cache.entries()}
cached = list_runs(workspace, "cache")[::-1]
jobs = [run for run in list_runs(workspace, "jobs") if run.status().stage != "done"]
active = [run for run in jobs if run.status().is_active]
failed = f", {len(jobs) - len(active)} failed" if len(jobs) > len(active) else ""
st.header(f"{words.plural(len(active), 'run')} under way{failed}, and {cache.describe()}", anchor=False)
st.caption("Runs take turns, and go on when you change page or close the tab. The same request is computed only once.")
st.fragment(under_way, run_every=1 if active else None)()

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Cached results", anchor=False)
    cache_controls()
st.caption(
    "Each opens at once when it is asked for again. Datasets, scenarios, judgements and stories are kept apart, and "
    "are never deleted to make room."
    if cached
    else "None yet. Repairs, backtests and trained models will be listed here."
)
page = st.pagination(-(-len(cached) // PAGE_SIZE)) if len(cached) > PAGE_SIZE else 1
for run in cached[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
    show_cached(run)
