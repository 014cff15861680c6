"""The MLflow flavour. The MLmodel file of a logged model names this module to `mlflow.pyfunc.load_model`."""

from typing import Any

import pandas as pd

from ._errors import InputError
from ._model import Model, load

# As in the signature that Parlance writes.
OPTIONAL_INPUTS = ("prior", "threshold")
OUTPUTS = {"decision": str, "score": float, "llr": float, "probability": float, "warnings": object}


class PairModel:
    """Compares the texts `left` and `right` of each row."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        trimmed = bool((params or {}).get("trimmed"))
        rows = []
        for label, row in zip(model_input.index, model_input.to_dict("records"), strict=True):
            settings = {name: float(row[name]) for name in OPTIONAL_INPUTS if pd.notna(row.get(name))}
            try:
                comparison = self._model.compare(row["left"], row["right"], **settings, trimmed=trimmed)
            except InputError as error:
                raise InputError(f"Row {label}: {error}") from None
            rows.append([getattr(comparison, name) for name in OUTPUTS])
        return pd.DataFrame(rows, columns=list(OUTPUTS), index=model_input.index).astype(OUTPUTS)

    def get_raw_model(self) -> Model:
        """For `embed`, and for `close`."""
        return self._model


def _load_pyfunc(path: str, model_config: dict[str, Any] | None = None) -> PairModel:
    config = model_config or {}
    return PairModel(load(path, plugins=config.get("plugins") or (), threads=config.get("threads")))
