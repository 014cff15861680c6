"""Runs a training step that `npm run bench:xla` wrote, through JAX."""

import json
import math
import time
from pathlib import Path

import jax
import numpy as np
from jaxlib import _jax, xla_client


def module_of(hlo_proto: bytes) -> bytes:
    """A dump is an HloProto, whose first field is the module: a tag, a varint length, then the bytes."""
    end = next(place for place in range(1, 11) if hlo_proto[place] < 0x80) + 1
    length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(hlo_proto[1:end]))
    return hlo_proto[end : end + length]


def compile_program(path: Path, device: jax.Device) -> _jax.LoadedExecutable:
    program = _jax.mlir.hlo_to_stablehlo(module_of(path.read_bytes()))
    return device.client.compile_and_load(program, [device], xla_client.CompileOptions())


class Step:
    """The program takes the optimiser's state, then the batch. It gives the next state, then a report."""

    def __init__(self, folder: Path, name: str, platform: str) -> None:
        self.device = jax.devices(platform)[0]
        begun = time.perf_counter()
        self.executable = compile_program(folder / f"{name}.hlo.pb", self.device)
        self.compile_seconds = time.perf_counter() - begun
        with (folder / f"{name}.inputs").open("rb") as file:
            arrays = [
                np.fromfile(file, each["dtype"], math.prod(each["shape"])).reshape(each["shape"])
                for each in json.loads((folder / f"{name}.json").read_text())["inputs"]
            ]
        self.inputs = jax.device_put(arrays, self.device)

    def take(self) -> tuple[float, float]:
        """Takes one more step on the same batch, and returns its loss and its gradient's norm."""
        *state, report = self.executable.execute(self.inputs)
        self.inputs[: len(state)] = state
        loss, *_, norm = np.asarray(report).tolist()
        return loss, norm

    def is_repeatable(self) -> bool:
        first, second = (self.executable.execute(self.inputs) for _ in range(2))
        return all(np.array_equal(one, other) for one, other in zip(first, second, strict=True))

    def peak_bytes(self) -> int | None:
        """Only a GPU keeps count."""
        return (self.device.memory_stats() or {}).get("peak_bytes_in_use")
