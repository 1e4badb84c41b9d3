"""Every forecaster, by name. A line here puts a model on the page, in the command and in the contract test."""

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
    }
)
