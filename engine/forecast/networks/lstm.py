"""A plain LSTM."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from engine.forecast.networks.sequence import SequenceNetwork

if TYPE_CHECKING:
    from engine.forecast.networks.training import Layers


class LSTM(SequenceNetwork):
    """A neural network (LSTM) that reads the latest intervals in order."""

    units: int = Field(24, ge=1, le=256)
    """The size of the network's memory."""

    def layers(self, make: "Layers", window: Any, context: Any) -> Any:
        memory = make.lstm(self.units)(window)
        return make.dense(2 * self.units, "silu")(make.join(memory, context))
