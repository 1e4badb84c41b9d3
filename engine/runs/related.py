"""What bears on a run: its dataset, other models on the same test, and models trained earlier."""

from contextlib import suppress

from engine.data.errors import FaregateError
from engine.forecast.registry import FORECASTERS
from engine.runs.runs import Run, list_runs, source_of
from engine.runs.specs.forecast import Backtest, Forecast
from engine.runs.workspace import Version


def version_of(run: Run) -> Version | None:
    """The one that still gives its result, whatever the dataset is called now."""
    workspace, asked = run.workspace, run.request.dataset
    for name in sorted(workspace.names(), key=lambda name: name != asked.name):
        version = asked.model_copy(update={"name": name})
        with suppress(FaregateError):
            is_stored = asked.number <= workspace.versions(name)[-1].number
            if is_stored and Run.of(workspace, version, run.request.spec).key == run.key:
                return version
    return None


def rival_backtests(run: Run) -> list[tuple[Backtest, Run]]:
    """The same test by the quick models, and by every other model and setting that has been asked for."""
    workspace, version, spec = run.workspace, run.request.dataset, run.request.spec
    assert isinstance(spec, Backtest)
    asked = {other.key: other.request.spec for other in list_runs(workspace, "cache", "jobs")}
    quick = [spec.by_model(name) for name, kind in FORECASTERS.items() if kind.is_quick]
    alike = [
        other
        for other in asked.values()
        if isinstance(other, Backtest) and other.by_model(spec.model) == spec.by_model(spec.model)
    ]
    rivals = {}
    for other in [*quick, *alike]:
        # A request on other data has another key here.
        rival = Run.of(workspace, version, other)
        if rival.key != run.key and (rival.key in asked or other in quick):
            rivals[rival.key] = other, rival
    return list(rivals.values())


def trained_versions(run: Run) -> list[Version]:
    """The dataset's earlier versions on which this forecast's model is stored, the latest first."""
    workspace, version, spec = run.workspace, run.request.dataset, run.request.spec
    assert isinstance(spec, Forecast)
    if not (source := source_of(spec, workspace.open(version), workspace, version)):
        return []
    wanted = source.request.spec.in_full()
    stored = [other.request for other in list_runs(workspace, "cache") if other.request.spec.task == "training"]
    earlier = {
        request.dataset
        for request in stored
        if request.dataset.model_copy(update={"number": version.number}) == version
        and request.dataset.number < version.number
        and request.spec.in_full() == wanted
    }
    return sorted(earlier, key=lambda found: -found.number)
