"""Every forecaster, by name. A line here puts a model on the page, in the command and in the contract test."""

from engine.data.dataset import Dataset
from engine.data.manifest import Target
from engine.data.model import Registry
from engine.forecast.forecaster import Forecaster

FORECASTERS: Registry[Forecaster] = Registry(
    {
        "auto": "engine.forecast.auto:Auto",
        "boosted": "engine.forecast.boosted:Boosted",
        "profile": "engine.forecast.baselines:Profile",
        "last-week": "engine.forecast.baselines:LastWeek",
        "joint-if": "engine.forecast.networks.joint_if:JointIF",
        "bilstm-plus": "engine.forecast.networks.recurrent:BiLSTMPlus",
        "bilstm": "engine.forecast.networks.recurrent:BiLSTM",
        "lstm": "engine.forecast.networks.recurrent:LSTM",
        "gru": "engine.forecast.networks.recurrent:GRU",
        "rnn": "engine.forecast.networks.recurrent:RNN",
        "gcn": "engine.forecast.networks.gcn:GCN",
        "tdhfn": "engine.forecast.pairs.tdhfn:OnForecastEntries",
        "path-lstm": "engine.forecast.pairs.path_lstm:PathLSTM",
        "sarima": "engine.forecast.classic.sarima:SARIMA",
        "ets": "engine.forecast.classic.ets:ETS",
        "linear": "engine.forecast.classic.linear:Linear",
        "poisson": "engine.forecast.classic.poisson:GeneralisedPoisson",
        "gwr": "engine.forecast.classic.gwr:GWR",
        "bayesian-ridge": "engine.forecast.classic.linear:BayesianRidge",
        "svr": "engine.forecast.classic.svr:SVR",
        "tree": "engine.forecast.classic.trees:Tree",
        "forest": "engine.forecast.classic.trees:Forest",
    }
)


def forecasters_for(dataset: Dataset, target: Target) -> dict[str, type[Forecaster]]:
    """Those worth offering."""
    return {
        name: kind for name, kind in FORECASTERS.items() if target in kind.targets and all(map(dataset.has, kind.needs))
    }
