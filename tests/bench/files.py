"""The benchmark's files: those of the user's folder, and a cache of what is made from them."""

from __future__ import annotations

import hashlib
import lzma
import pickle
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from sklearn.datasets import load_svmlight_file

CACHE = Path(__file__).resolve().parents[2] / "build/bench"


@dataclass(frozen=True)
class Rows:
    text: bytes
    x: Any  # a SciPy CSR matrix
    y: Any


def parse_rows(text: bytes) -> Rows:
    return Rows(text, *load_svmlight_file(BytesIO(text), zero_based=False))


@dataclass(frozen=True)
class Folder:
    path: Path

    def find(self, name: str) -> Path | None:
        places = (self.path / f"{name}.xz", self.path / name, CACHE / name)
        return next((place for place in places if place.exists()), None)

    def read(self, name: str) -> bytes:
        found = self.find(name)
        if not found:
            raise SystemExit(f"{self.path} has neither {name} nor {name}.xz.")
        return lzma.decompress(found.read_bytes()) if found.suffix == ".xz" else found.read_bytes()

    def keep(self, name: str, content: bytes) -> None:
        """An interrupted run leaves no part of a file under its name."""
        CACHE.mkdir(parents=True, exist_ok=True)
        unfinished = CACHE / f"{name}.part"
        unfinished.write_bytes(content)
        unfinished.replace(CACHE / name)

    def rows(self, name: str) -> Rows:
        """Parsing takes scikit-learn longer than most fits take, so it is done once."""
        text = self.read(name)
        parsed = CACHE / f"{hashlib.sha256(text).hexdigest()}.parsed"
        if not parsed.exists():
            rows = parse_rows(text)
            self.keep(parsed.name, pickle.dumps((rows.x, rows.y)))
        return Rows(text, *pickle.loads(parsed.read_bytes()))
