"""A progress bar on standard error."""

from __future__ import annotations

import sys
import time

from ._types import Document

BAR_WIDTH = 20
REDRAW_S = 0.1


def someone_watches() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """One line that is written over and over. If it is not `visible`, it writes nothing."""

    def __init__(self, visible: bool) -> None:
        self.visible = visible
        self.started = time.monotonic()
        self.drawn_at = -REDRAW_S
        self.width = 0

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.width:
            print(file=sys.stderr, flush=True)

    def show(self, progress: Document) -> None:
        """Takes a job's `progress`."""
        if time.monotonic() - self.started < self.drawn_at + REDRAW_S:
            return
        words = [progress["stage"]]
        if progress.get("total"):
            filled = BAR_WIDTH * progress["finished"] // progress["total"]
            words += [f"[{'#' * filled:<{BAR_WIDTH}}]", "{finished}/{total}".format_map(progress)]
        if progress.get("gap"):
            words.append(f"gap {progress['gap']:.2g}")
        self.say(" ".join(words))

    def say(self, text: str) -> None:
        if self.visible:
            self.drawn_at = time.monotonic() - self.started
            line = f"{text} ({self.drawn_at:.1f} s)"
            print(f"\r{line:<{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(line)
