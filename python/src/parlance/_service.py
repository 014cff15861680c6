"""A `parlance serve` of our own, on the loopback address, with a token that nobody else has."""

import os
import secrets
import subprocess
import tempfile
import warnings
import weakref
from collections.abc import Sequence

from ._command import find_cli, find_node
from ._errors import InputError, ParlanceError

READY = "Listening on "
BAD_INPUT_EXIT_CODE = 2
STOP_SECONDS = 10


class Service:
    """It ends on `stop`, when nothing refers to it, or when this process dies and so closes its input."""

    def __init__(self, arguments: Sequence[str]) -> None:
        node, cli = find_node(), find_cli()
        self.token = secrets.token_hex(24)
        # Some package managers install a script that looks for `node` on PATH.
        path = os.pathsep.join([str(node.parent), *os.get_exec_path()])
        command = [node, cli] if cli.suffix == ".js" else [cli]
        # A file, because a pipe that nobody reads would fill up and stall the service.
        with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
            process = subprocess.Popen(
                [*command, "serve", "--port=0", "--stop-with-stdin", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                env={**os.environ, "PATH": path, "PARLANCE_TOKEN": self.token},
                # Ctrl-C in a notebook interrupts a cell, and must leave the model loaded.
                start_new_session=True,
            )
            self.stop = weakref.finalize(self, stop_process, process, os.getpid())
            try:
                line = next((line for line in process.stdout or () if line.startswith(READY)), None)
            except BaseException:
                self.stop()
                raise
            exit_code = process.wait() if line is None else None
            log.seek(0)
            said = log.read().strip()
        if line is None:
            self.stop()
            cause = said.partition("error: ")[2] or f"Parlance ended with code {exit_code}. {said}"
            raise InputError(cause) if exit_code == BAD_INPUT_EXIT_CODE else ParlanceError(cause)
        for warning in said.splitlines():
            if warning.startswith("warning: "):
                warnings.warn(warning.removeprefix("warning: "), stacklevel=3)
        self.url = line.removeprefix(READY).strip()


def stop_process(process: "subprocess.Popen[str]", owner: int) -> None:
    # A forked worker shares the service with its parent.
    if os.getpid() != owner:
        return
    # Leaving the block closes the pipes and collects the process.
    with process:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
