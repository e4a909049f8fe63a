"""The benchmark's results as Markdown."""

from __future__ import annotations

from collections.abc import Callable

from outcomes import Outcome, summary
from trainers import Run

CURVE_MULTIPLY_ADDS = 10  # to turn a product into an RBF value
NOTHING = "-"


def show(value: float | None, form: str) -> str:
    return NOTHING if value is None else format(value, form)


def training_seconds(run: Run | None) -> str:
    return show(run.train_s if run else None, ".3g")


def prediction_ms(run: Run | None) -> str:
    return show(1e3 * run.predict_s if run and run.predict_s else None, ".1f")


def megabytes(run: Run | None) -> str:
    return show(run.peak_bytes / 1e6 if run else None, ".0f")


def score(run: Run | None) -> str:
    return show(run.score if run else None, ".4f")


def pair(cell: Callable[[Run | None], str], outcome: Outcome, other: Run | None) -> str:
    return f"{cell(outcome.ours)} : {cell(other)}"


def against_peers(outcome: Outcome) -> dict[str, str]:
    onedal, values = outcome.runs.get("oneDAL"), outcome.ours.kernel_values or 0
    rate = values / outcome.ours.train_s
    computed = outcome.workload.kernel != "linear"  # a linear fit sums its vectors instead
    share = rate * (outcome.entries + CURVE_MULTIPLY_ADDS) / outcome.ceiling if computed else None
    return {
        "workload": outcome.workload.name,
        **{f"{trainer} s": training_seconds(outcome.runs.get(trainer))
           for trainer in ("svmpool", "oneDAL", "LIBSVM")},
        "ratio": show(outcome.training_ratio(outcome.peer), ".1f"),
        "fresh estimate s": show(outcome.ours.estimate_s, ".3g"),
        "MB, ours : peer": pair(megabytes, outcome, outcome.peer),
        "kernel values": f"{values / 1e6:.0f}M",
        "G/s": f"{rate / 1e9:.2f}",
        "of the BLAS's rate": show(share, ".0%"),
        "prediction ms, ours : oneDAL": pair(prediction_ms, outcome, onedal),
        "prediction ratio": show(outcome.prediction_ratio(onedal), ".1f"),
        "score, ours : oneDAL": pair(score, outcome, onedal),
        "primal, of limit": f"{outcome.primal_share:.5f}" + ("" if outcome.exact else " FAILED"),
    }


def against_baseline(outcome: Outcome) -> dict[str, str]:
    baseline = outcome.runs["baseline"]
    return {
        "workload": outcome.workload.name,
        "s, ours : baseline": pair(training_seconds, outcome, baseline),
        "ratio": show(outcome.training_ratio(baseline), ".2f"),
        "MB": pair(megabytes, outcome, baseline),
        "prediction ms": pair(prediction_ms, outcome, baseline),
        "prediction ratio": show(outcome.prediction_ratio(baseline), ".2f"),
    }


def markdown(rows: list[dict[str, str]]) -> str:
    """Leaves out the columns that are empty."""
    if not rows:
        return ""
    names = [name for name in rows[0] if any(row[name] != NOTHING for row in rows)]
    head, *body = ("| " + " | ".join(cells) + " |"
                   for cells in (names, *([row[name] for name in names] for row in rows)))
    return "\n".join([head, "|---|" + "--:|" * (len(names) - 1), *body])


def means(outcomes: list[Outcome]) -> str:
    ratios = {
        "Training, against the faster peer": [each.training_ratio(each.peer) for each in outcomes],
        "Prediction, against oneDAL":
            [each.prediction_ratio(each.runs.get("oneDAL")) for each in outcomes],
        "Training, against the baseline":
            [each.training_ratio(each.runs.get("baseline")) for each in outcomes],
        "Prediction, against the baseline":
            [each.prediction_ratio(each.runs.get("baseline")) for each in outcomes],
    }
    return "\n".join(f"{what}: {said}" for what, some in ratios.items() if (said := summary(some)))


def estimates(outcomes: list[Outcome]) -> str:
    errors = [each.ours.train_s / guess for each in outcomes if (guess := each.ours.estimate_s)]
    close = sum(1 / 3 <= error <= 3 for error in errors)
    said = f"Fresh workers' estimates: {close} of {len(errors)} within a factor of three"
    return said if errors else ""


def results(outcomes: list[Outcome]) -> str:
    parts = (markdown([against_peers(each) for each in outcomes]),
             markdown([against_baseline(each) for each in outcomes if "baseline" in each.runs]),
             means(outcomes), estimates(outcomes))
    return "\n\n".join(filter(None, parts))


def progress_line(outcome: Outcome) -> str:
    def describe(run: Run) -> str:
        cache = f" with a cache of {run.cache_mb} MB" if run.cache_mb else ""
        return f"{run.trainer} {training_seconds(run)} s{cache}"

    return f"{outcome.workload.name}: {', '.join(map(describe, outcome.runs.values()))}"
