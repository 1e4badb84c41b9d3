import streamlit as st

from dashboard.ui import session
from dashboard.ui.controls import TARGET_NAMES
from dashboard.ui.show import plain
from dashboard.ui.watch import label, progress_bar
from engine.data import words
from engine.runs import worker
from engine.runs.runs import Run, list_runs

PAGE_SIZE = 15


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


def under_way() -> None:
    worker.wake(workspace)
    if [run.key for run in list_runs(workspace, "jobs") if run.status().is_active] != [run.key for run in active]:
        st.rerun()
    for run in jobs:
        status = run.status()
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                if status.is_active:
                    progress_bar(run, status)
                else:
                    st.error(plain(f"{label(run)}: {status.error}"))
                st.caption(plain(origin(run)))
            if st.button("Cancel" if status.is_active else "Dismiss", key=f"cancel-{run.key}"):
                run.cancel()
                st.rerun()


def delete_all(runs: list[Run]) -> None:
    for run in runs:
        run.delete()


workspace = session.current().workspace
cached = list_runs(workspace, "cache")[::-1]
jobs = [run for run in list_runs(workspace, "jobs") if run.status().stage != "done"]
active = [run for run in jobs if run.status().is_active]
megabytes = sum(run.size() for run in cached) / 1e6
st.header(
    f"{words.plural(len(active), 'run')} under way, and {words.plural(len(cached), 'result')} cached in "
    f"{megabytes:,.1f} MB",
    anchor=False,
)
st.caption("Runs go on when you change page or close the tab. Asking again for a cached result opens it at once.")
st.fragment(under_way, run_every=1 if active else None)()

if cached:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Cached", anchor=False)
        with st.popover("Empty the cache", icon=":material/delete_sweep:"):
            st.write("Your datasets stay. Results will have to be computed again.")
            st.button(
                f"Delete {words.plural(len(cached), 'result')}", type="primary", on_click=delete_all, args=(cached,)
            )
    page = st.pagination(-(-len(cached) // PAGE_SIZE)) if len(cached) > PAGE_SIZE else 1
    for run in cached[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                st.write(plain(label(run)))
                st.caption(plain(f"{origin(run)} · took {run.status().report.seconds:.1f} s"))
            st.button("Delete", key=f"delete-{run.key}", icon=":material/delete:", on_click=run.delete)
