"""The service's answers, under Python's names."""

import re
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar

Result = TypeVar("Result", "Comparison", "Candidate", "Identification")


@dataclass(frozen=True)
class Comparison:
    """Whether one person spoke two texts. The optional figures need a calibrated model."""

    decision: Literal["same", "different", "undecided"]
    reason: str
    score: float
    """Higher means the same speaker."""
    llr: float | None
    """The natural logarithm of `likelihood_ratio`."""
    likelihood_ratio: float | None
    prior: float | None
    probability: float | None
    threshold: float
    warnings: list[str]
    """Reasons to doubt the answer."""


@dataclass(frozen=True)
class Candidate:
    """An enrolled person, and the evidence that they spoke the text."""

    speaker: str
    llr: float
    probability: float
    recordings: int


@dataclass(frozen=True)
class Identification:
    """Which enrolled person spoke a text, if any."""

    speaker: str | None
    """None means that nobody is named."""
    probability: float
    """Of that answer: of the speaker, or of none."""
    stranger_probability: float
    candidates: list[Candidate]
    """The likeliest first."""
    warnings: list[str]


def read_result(kind: type[Result], answer: dict[str, Any]) -> Result:
    """Fields that a later service adds are passed over."""
    values: dict[str, Any] = {field.name: answer.get(camel_case(field.name)) for field in fields(kind)}
    return kind(**values)


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)
