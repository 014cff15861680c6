"""A model, which is a service that holds one."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ._errors import InputError
from ._http import Connection
from ._results import Candidate, Comparison, Identification, camel_case, read_result
from ._service import Service

Text: TypeAlias = str | Iterable[str]
"""What one person said: a string with one utterance on each line, or the utterances."""

Location: TypeAlias = str | os.PathLike[str]

# Within what the service takes in one request.
BATCH_TEXTS = 256
BATCH_BYTES = 1 << 20

TEXT_INDEX = re.compile(r"(?<=texts\[)\d+")


class Model:
    """Made by `load` or `connect`. Threads may share it.

    Texts are raw: the model trims them as it did its training corpus, unless `trimmed` says that is done.
    """

    def __init__(self, connection: Connection, service: Service | None = None) -> None:
        self._connection = connection
        self._service = service
        described = connection.call("/health")["model"]
        self.name: str = described["name"]
        self.dimension: int = described["dimension"]
        self.calibrated: bool = described["calibrated"]

    def compare(
        self,
        left: Text,
        right: Text,
        *,
        prior: float | None = None,
        threshold: float | None = None,
        trimmed: bool = False,
    ) -> Comparison:
        """Did one person speak both? `threshold` is the probability that a decision must reach."""
        texts = {"left": plain(left), "right": plain(right)}
        answer = self._post("/compare", **texts, prior=prior, threshold=threshold, trimmed=trimmed)
        return read_result(Comparison, answer)

    def embed(self, texts: Iterable[Text], *, trimmed: bool = False) -> list[list[float]]:
        """One vector for each text, in order."""
        if isinstance(texts, str):
            raise InputError("embed takes a list of texts. For one text, write embed([text]).")
        vectors: list[list[float]] = []
        try:
            for batch in batches(texts):
                vectors += self._post("/embed", texts=batch, trimmed=trimmed)["vectors"]
        except InputError as error:
            # The service counts from the start of one batch.
            message = TEXT_INDEX.sub(lambda index: str(len(vectors) + int(index[0])), str(error))
            raise InputError(message) from None
        return vectors

    def identify(
        self,
        text: Text,
        *,
        stranger_prior: float | None = None,
        threshold: float | None = None,
        top: int | None = None,
        trimmed: bool = False,
    ) -> Identification:
        """Which person in the gallery spoke this, if any? `top` is the number of candidates to list."""
        settings = {"stranger_prior": stranger_prior, "threshold": threshold, "top": top}
        answer = self._post("/identify", text=plain(text), **settings, trimmed=trimmed)
        candidates = [read_result(Candidate, candidate) for candidate in answer["candidates"]]
        return read_result(Identification, {**answer, "candidates": candidates})

    def close(self) -> None:
        """Stops the service, if `load` started it."""
        if self._service:
            self._service.stop()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<parlance.Model {self.name!r} at {self._connection.url}>"

    def _post(self, path: str, **fields: Any) -> dict[str, Any]:
        body = {camel_case(name): value for name, value in fields.items() if value is not None}
        return self._connection.call(path, body)


def load(
    model: Location = "general",
    *,
    gallery: Location | None = None,
    plugins: Iterable[Location] = (),
    threads: int | None = None,
    workers: int = 1,
) -> Model:
    """Starts Parlance with a model: anything that the command line's --model takes.

    Each of the `workers` holds a copy of the model, and answers one call at a time.
    """
    given = [("model", model), ("gallery", gallery), ("threads", threads), ("workers", workers)]
    given += [("plugin", plugin) for plugin in plugins]
    service = Service([f"--{flag}={value}" for flag, value in given if value is not None])
    return Model(Connection(service.url, service.token, timeout=None), service)


def connect(url: str, *, token: str | None = None, timeout: float | None = 300) -> Model:
    """Uses a running `parlance serve`. The token is by default that in PARLANCE_TOKEN."""
    return Model(Connection(url, token or os.environ.get("PARLANCE_TOKEN"), timeout))


def compare(left: Text, right: Text, *, model: Location = "general") -> Comparison:
    """Loads a model for one comparison. For more than one, or for settings, use `load`."""
    with load(model) as loaded:
        return loaded.compare(left, right)


def embed(texts: Iterable[Text], *, model: Location = "general") -> list[list[float]]:
    """Loads a model to embed these texts."""
    with load(model) as loaded:
        return loaded.embed(texts)


def identify(text: Text, *, gallery: Location, model: Location = "general") -> Identification:
    """Loads a model and its gallery for one query. For more than one, or for settings, use `load`."""
    with load(model, gallery=gallery) as loaded:
        return loaded.identify(text)


def plain(text: Text) -> str | list[str]:
    """Turns a tuple, an array or a pandas column into a list. A missing value must not be scored as "nan"."""
    if isinstance(text, str):
        return text
    utterances: list[Any] = list(text) if isinstance(text, Iterable) else [text]
    for utterance in utterances:
        if not isinstance(utterance, str):
            raise InputError(
                f"A text is a string or a list of strings. This has a {type(utterance).__name__}."
            )
    return utterances


def batches(texts: Iterable[Text]) -> Iterator[list[str | list[str]]]:
    batch: list[str | list[str]] = []
    batch_bytes = 0
    for text in map(plain, texts):
        size = len(json.dumps(text))
        if batch and (len(batch) == BATCH_TEXTS or batch_bytes + size > BATCH_BYTES):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(text)
        batch_bytes += size
    if batch:
        yield batch
