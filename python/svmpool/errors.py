"""Exceptions and warnings. docs/errors.md explains their codes."""

from __future__ import annotations

from typing import Any, Mapping


class Error(Exception):
    """A failure with a stable `code`, a `detail` that names the cause, and perhaps `advice`.

    `problem` has all that was reported, such as the `line` of a file or the HTTP `status`.
    """

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.problem = dict(problem)
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.advice: str | None = problem.get("advice") or None

    def __str__(self) -> str:
        place = f"line {self.problem['line']}: " if "line" in self.problem else ""
        return f"{place}{self.detail} [{self.code}]" + (f" {self.advice}" if self.advice else "")


class InputError(Error, ValueError):
    """The data, the model or a parameter was refused."""


class JobError(Error, ValueError):
    """A job or a fit ended without a result."""


class UnreachableError(Error, ConnectionError):
    """The server gave no answer."""


class ServiceWarning(UserWarning):
    """What the service noticed about a dataset, a job or a prediction."""
