"""Measures text classification through the service, against scikit-learn.

usage: SVMPOOL_DATA=FOLDER ./dev bench text [--threads N] [--documents N]

The folder holds sms-spam.csv.xz. scikit-learn gets the texts in memory, and makes the nearest
features that it can: TfidfVectorizer's words and word pairs.
"""

from __future__ import annotations

import argparse
import csv
import io
import lzma
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from service import Server, serve
from tables import markdown

FOLDS = 5
WORDS = 100_000
WORDS_IN_A_DOCUMENT = 100
TOPICS = 4
TOPICAL_SHARE = 0.03

Labelled = list[tuple[str, str]]


def messages() -> Labelled:
    text = lzma.decompress((Path(os.environ["SVMPOOL_DATA"]) / "sms-spam.csv.xz").read_bytes())
    return [(row[0], row[1]) for row in csv.reader(io.StringIO(text.decode("cp1252")))][1:]


def documents(count: int) -> Labelled:
    """Words follow Zipf's law, and a few of each document's are from its topic's own 200."""
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = np.array(["".join(rng.choice(letters, 3 + len(str(rank)))) for rank in range(WORDS)])
    shape = count, WORDS_IN_A_DOCUMENT
    topics = np.arange(count) % TOPICS
    topical = 1000 + 200 * topics[:, None] + rng.integers(200, size=shape)
    usual = (WORDS ** rng.random(shape)).astype(int) - 1
    ranks = np.where(rng.random(shape) < TOPICAL_SHARE, topical, usual)
    return [(f"topic {topic}", " ".join(words[row])) for topic, row in zip(topics, ranks)]


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    outcome = action()
    return time.perf_counter() - started, outcome


def compare(server: Server, name: str, rows: Labelled) -> dict[str, str]:
    table = io.StringIO()
    csv.writer(table).writerows([("label", "text"), *rows])
    body = table.getvalue().encode()
    upload_s, dataset = timed(lambda: server.call("/v1/datasets?label=label", body))
    job_s, job = timed(lambda: server.train(dataset["id"], folds=FOLDS))
    predict_s, _ = timed(lambda: server.fetch(f"/v1/models/{job['model']}/predict", body))
    fresh = server.call("/v1/datasets?label=label", body + b"\n")  # whose texts no worker has cut
    features_s = server.train(fresh["id"])["timing"]["load_s"]

    labels, texts = zip(*rows)
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, smooth_idf=False)
    pipeline = make_pipeline(vectorizer, LinearSVC())
    their_features_s, x = timed(lambda: vectorizer.fit_transform(texts))
    their_fit_s, _ = timed(lambda: pipeline[-1].fit(x, labels))
    their_folds_s, scores = timed(lambda: cross_val_score(pipeline, texts, labels, cv=FOLDS))
    their_predict_s, _ = timed(lambda: pipeline.predict(texts))
    their_job_s = their_features_s + their_fit_s + their_folds_s
    return {
        "texts": f"{len(rows):,} {name}, {len(body) / 1e6:.1f} MB",
        "features, s": f"{features_s:.3g} : {their_features_s:.3g}",
        f"upload, model and {FOLDS} folds, s": f"{upload_s + job_s:.3g} : {their_job_s:.3g}",
        "prediction, s": f"{predict_s:.3g} : {their_predict_s:.3g}",
        "accuracy": f"{job['result']['cv']['score']:.4f} : {scores.mean():.4f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", default=str(os.cpu_count()))
    parser.add_argument("--documents", type=int, default=20_000)
    options = parser.parse_args()
    with serve("--workers", "cpu", "--threads", options.threads) as server:
        server.train(server.upload(b"1 1:1\n2 1:2\n"))  # waits for the worker
        print("svmpool : scikit-learn\n")
        print(markdown([compare(server, "messages", messages()),
                        compare(server, "generated documents", documents(options.documents))]))


if __name__ == "__main__":
    main()
