"""Requests to the server, repeated where that is harmless."""

from __future__ import annotations

import http.client
import io
import json
import re
import socket
import ssl
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import IO, Any, Callable, TypeVar
from urllib.parse import urlencode, urlsplit

from ._types import Document
from .errors import Error, InputError, UnreachableError

Result = TypeVar("Result")

BLOCK_BYTES = 1 << 20
FIRST_PAUSE_S = 0.1
LONGEST_PAUSE_S = 5
FIRST_CONTACT_S = 2  # a server that has never answered is more likely mistyped than restarting
REFUSALS = {400, 413, 415, 422}
PASSING_FAILURES = {502, 503, 504}


@dataclass
class Request:
    method: str
    path: str
    query: Document = field(default_factory=dict)
    body: IO[bytes] | None = None
    headers: dict[str, str] = field(default_factory=dict)
    lengthy: bool = False  # the server may work on it in silence, for any time


def json_request(path: str, document: Document, query: Document | None = None) -> Request:
    """NumPy's numbers and arrays count as JSON."""
    def plain(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise TypeError(f"{value!r} cannot be sent as JSON")
        return value.tolist()

    body = io.BytesIO(json.dumps(document, default=plain, allow_nan=False).encode())
    return Request("POST", path, query or {}, body, {"Content-Type": "application/json"})


def query_value(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, (list, tuple)):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    return str(value)


def refusal(response: http.client.HTTPResponse, body: bytes) -> Error:
    if response.headers.get_content_type() == "application/problem+json":
        problem = json.loads(body)
    else:
        problem = {"code": "unreachable", "advice": "Check the address, and any proxy on the way.",
                   "detail": f"the answer {response.status} {response.reason} is not svmpool's"}
    problem["status"] = response.status
    if (pause := response.headers.get("Retry-After", "")).isdigit():
        problem["retry_after"] = int(pause)
    if problem["code"] == "unreachable":
        return UnreachableError(problem)
    return (InputError if response.status in REFUSALS else Error)(problem)


def may_pass(error: Error) -> bool:
    if "status" in error.problem:
        return error.problem["status"] in PASSING_FAILURES
    return error.code == "unreachable" and not isinstance(error.__cause__, ssl.CertificateError)


class Server:
    """Each request has a connection of its own, so threads and forked processes may share this."""

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        self.url, self.token, self.timeout = url, token, timeout
        self.address = urlsplit(url)
        self.has_answered = False
        if not re.fullmatch(r"https?://(\[[^]]+]|[^/:@\s]+)(:\d+)?(/\S*)?", url):
            raise InputError({"code": "unreachable", "detail": f"{url!r} is not a server's address",
                              "advice": "Write it as http://HOST:PORT or https://HOST:PORT."})

    def send(self, request: Request) -> bytes:
        """Sends the request once, and returns the answer's body."""
        secure = self.address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = kind(self.address.netloc, timeout=self.timeout, blocksize=BLOCK_BYTES)
        try:
            with closing(connection):
                response = self._exchange(connection, request)
                body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise UnreachableError({
                "code": "unreachable", "detail": f"no answer from {self.url}: {error}",
                "advice": "Check the address, and that the server is running."}) from error
        self.has_answered = True
        if response.status >= 300:
            raise refusal(response, body)
        return body

    def _exchange(self, connection: http.client.HTTPConnection,
                  request: Request) -> http.client.HTTPResponse:
        headers = dict(request.headers)
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        if request.body:
            headers["Content-Length"] = str(request.body.seek(0, io.SEEK_END))
            request.body.seek(0)
        target = self.address.path.rstrip("/") + request.path
        query = urlencode({name: query_value(value) for name, value in request.query.items()
                           if value is not None})

        connection.connect()
        if request.lengthy:
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            connection.sock.settimeout(None)
        # The server may refuse a body before it has all arrived, and its answer says why.
        with suppress(ConnectionError, ssl.SSLEOFError):
            connection.request(request.method, f"{target}?{query}" if query else target,
                               request.body, headers)
        return connection.getresponse()

    def persist(self, attempt: Callable[[], Result]) -> Result:
        """Repeats an idempotent attempt while the server is away or busy."""
        pause, first_failure = FIRST_PAUSE_S, None
        while True:
            try:
                return attempt()
            except Error as error:
                first_failure = first_failure or time.monotonic()
                patience = self.timeout if self.has_answered else min(self.timeout, FIRST_CONTACT_S)
                pause = max(pause, error.problem.get("retry_after", 0))
                if not may_pass(error) or time.monotonic() + pause > first_failure + patience:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_S)

    def fetch(self, request: Request) -> bytes:
        """For a request that may be repeated."""
        return self.persist(lambda: self.send(request))
