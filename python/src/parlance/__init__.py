"""Use Parlance's models from Python. All the work is done by `parlance serve`.

with parlance.load("runs/speech") as model:
    print(model.compare(monday, tuesday).decision)
"""

from ._errors import InputError, ParlanceError, SetupError
from ._model import Model, Text, compare, connect, embed, identify, load
from ._results import Candidate, Comparison, Identification

__all__ = [
    "Candidate",
    "Comparison",
    "Identification",
    "InputError",
    "Model",
    "ParlanceError",
    "SetupError",
    "Text",
    "compare",
    "connect",
    "embed",
    "identify",
    "load",
]
