"""Every forecaster, by name. A line here puts a model on the page, in the command and in the contract test."""

from engine.data.model import Registry
from engine.forecast.forecaster import Forecaster

FORECASTERS: Registry[Forecaster] = Registry(
    {
        "auto": "engine.forecast.auto:Auto",
        "boosted": "engine.forecast.boosted:Boosted",
        "lstm": "engine.forecast.networks.lstm:LSTM",
        "profile": "engine.forecast.baselines:Profile",
        "last-week": "engine.forecast.baselines:LastWeek",
    }
)
