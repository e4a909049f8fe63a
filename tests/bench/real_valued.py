"""Makes the real-valued workloads' rows, from public tables and from seeded generators.

The workloads' limits hold for exactly these numbers, so even the order of the random draws matters.
"""

import csv
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_friedman1

from files import Folder

Labelled = tuple[Any, Any]  # a dense matrix, and a label or target for each row
HELD_OUT_EVERY = 5
TEST_SUFFIX = ".t"
EMBEDDING_RANK = 48


def standardised(values: Any) -> Any:
    deviation = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(deviation == 0, 1, deviation)


def read_cells(folder: Folder, name: str) -> Any:
    _, *records = csv.reader(folder.read(name).decode().splitlines())
    return np.array(records)


def magic(folder: Folder) -> Labelled:
    cells = read_cells(folder, "magic04.csv")
    is_gamma_ray = cells[:, -1] == "g"
    return standardised(cells[:, :-1].astype(float)), 2 * is_gamma_ray - 1


def diamonds(folder: Folder) -> Labelled:
    """Every other stone's price, from its measurements and its one-hot grades."""
    carat, cut, colour, clarity, depth, table, price, *lengths = \
        read_cells(folder, "diamonds.csv")[::2].T
    measurements = np.array([carat, depth, table, *lengths]).T.astype(float)
    grades = [grade[:, None] == np.unique(grade) for grade in (cut, colour, clarity)]
    return np.hstack([standardised(measurements), *grades]), standardised(price.astype(float))


def digits(folder: Folder, width: int) -> Labelled:
    """MNIST's images, as a random layer of a network sees them."""
    images, pixels = folder.rows("mnist_eo10k"), 28 * 28
    weights = np.random.RandomState(0).standard_normal((pixels, width)) / 8
    return standardised(np.tanh(images.x @ weights[:images.x.shape[1]])), images.y


def embeddings(_: Folder, rows: int, width: int, classes: int) -> Labelled:
    """Unit vectors near a curved surface of few dimensions, on which the classes overlap."""
    draw = np.random.RandomState(1)
    y = draw.randint(classes, size=rows)
    scatter = draw.standard_normal((rows, EMBEDDING_RANK))
    centres = 0.35 * draw.standard_normal((classes, EMBEDDING_RANK))
    weights = draw.standard_normal((EMBEDDING_RANK, width))
    noise = 0.2 * draw.standard_normal((rows, width))
    x = np.tanh((scatter + centres[y]) @ weights / 7) + noise
    return x / np.linalg.norm(x, axis=1)[:, None], y


def mixture(_: Folder, rows: int, width: int) -> Labelled:
    x, y = make_classification(n_samples=rows, n_features=width, n_informative=width // 2,
                               n_clusters_per_class=4, flip_y=0.05, random_state=0)
    return standardised(x), y


def friedman(_: Folder, rows: int) -> Labelled:
    x, y = make_friedman1(n_samples=rows, n_features=10, noise=1, random_state=0)
    return standardised(x), standardised(y)


RECIPES: dict[str, Callable[[Folder], Labelled]] = {
    "magic": magic,
    "diamonds": diamonds,
    "digits768": partial(digits, width=768),
    "embed768": partial(embeddings, rows=12500, width=768, classes=2),
    "embed384x20": partial(embeddings, rows=15000, width=384, classes=20),
    "mixture30": partial(mixture, rows=50000, width=30),
    "mixture100": partial(mixture, rows=25000, width=100),
    "friedman": partial(friedman, rows=15000),
}


def libsvm_text(x: Any, y: Any) -> bytes:
    def line(row: Any, label: float) -> bytes:
        [columns] = row.nonzero()
        entries = zip((columns + 1).tolist(), row[columns].tolist())
        return b"%.8g" % label + b"".join(b" %d:%.8g" % entry for entry in entries) + b"\n"

    return b"".join(map(line, x.astype(np.float32), y))


def provide(folder: Folder, name: str) -> None:
    """Makes the training and test files of this name, if it has a recipe and they are missing."""
    if name not in RECIPES or (folder.find(name) and folder.find(name + TEST_SUFFIX)):
        return
    x, y = RECIPES[name](folder)
    held_out = np.arange(1, len(y) + 1) % HELD_OUT_EVERY == 0
    folder.keep(name, libsvm_text(x[~held_out], y[~held_out]))
    folder.keep(name + TEST_SUFFIX, libsvm_text(x[held_out], y[held_out]))
