"""Calls the service. With no proxy and no redirects, a transcript goes only where it was sent."""

import json
import time
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from ._errors import InputError, ParlanceError

BUSY_PATIENCE_SECONDS = 60
BAD_INPUT = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


class Connection:
    """Each call has a socket of its own, so threads may share this."""

    def __init__(self, url: str, token: str | None, timeout: float | None) -> None:
        self.url = url.rstrip("/")
        self._address = urlsplit(self.url)
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise InputError(f"{url!r} is not the address of a service, such as http://127.0.0.1:8377.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._timeout = timeout

    def call(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """With a body it is a POST. It waits its turn while the service's queue is full."""
        deadline = time.monotonic() + BUSY_PATIENCE_SECONDS
        status, wait, text = self._send(path, body)
        while status == HTTPStatus.SERVICE_UNAVAILABLE and wait and time.monotonic() + wait < deadline:
            time.sleep(wait)
            status, wait, text = self._send(path, body)
        try:
            answer = dict(json.loads(text))
        except (TypeError, ValueError):
            raise ParlanceError(f"{self.url} answered {status}, and not as Parlance does.") from None
        if status == HTTPStatus.OK:
            return answer
        message = answer.get("message", f"{self.url} answered {status}.")
        raise InputError(message) if status in BAD_INPUT else ParlanceError(message)

    def _send(self, path: str, body: dict[str, Any] | None) -> tuple[int, int, bytes]:
        """Returns the status, the seconds of Retry-After or 0, and the body."""
        kind = HTTPSConnection if self._address.scheme == "https" else HTTPConnection
        connection = kind(self._address.netloc, timeout=self._timeout)
        target = self._address.path + path
        try:
            if body is None:
                connection.request("GET", target, headers=self._headers)
            else:
                headers = {**self._headers, "Content-Type": "application/json"}
                # The service may refuse a large body before all of it is sent. Its answer says why.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request("POST", target, json.dumps(body).encode(), headers)
            response = connection.getresponse()
            wait = response.getheader("Retry-After", "")
            return response.status, int(wait) if wait.isdigit() else 0, response.read()
        except (OSError, HTTPException) as error:
            raise ParlanceError(f"Cannot reach Parlance at {self.url}: {error}") from error
        finally:
            connection.close()
