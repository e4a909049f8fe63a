"""The service's HTTP API, for arrays and DataFrames."""

from __future__ import annotations

import hashlib
import io
import json
import os
import uuid
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Iterator, Sequence, Union
from urllib.parse import quote

from . import _uploads
from ._http import Request, Server, json_request
from ._progress import ProgressBar, someone_watches
from ._types import Document, Rows
from .errors import Error, JobError, ServiceWarning

if TYPE_CHECKING:
    import pandas

Item = Union[str, Document]  # an id or a name, or what an earlier call returned

DEFAULT_URL = "http://127.0.0.1:8080"
POLL_S = 0.5
LACKS_WORKER = {"no_worker", "no_suitable_worker"}
ABOUT_ALL_ROWS = "model", "threshold", "metrics", "report", "warnings", "laplace_scale"


def id_of(item: Item) -> str:
    if not isinstance(item, (str, dict)):
        raise TypeError(f"expected an id, a name or an earlier answer, not {type(item).__name__}. "
                        "Rows become a dataset through upload().")
    return item if isinstance(item, str) else str(item["id"])


def model_of(item: Item) -> str:
    """A job or an alias stands for its model."""
    if not isinstance(item, dict) or "model" not in item:
        return id_of(item)
    if not item["model"]:
        raise ValueError(f"the job {item['id']} has no model: its state was {item['state']}")
    return str(item["model"])


def path_of(kind: str, item: Item) -> str:
    return f"/v1/{kind}/{quote(model_of(item) if kind == 'models' else id_of(item), safe='')}"


def predictions_of(answer: Document, index: pandas.Index | None) -> pandas.DataFrame:
    import pandas
    labels = answer["predictions"]
    if set(labels) <= {"True", "False"}:  # which is how a table holds a column of bools
        labels = [label == "True" for label in labels]
    parts = [pandas.DataFrame({"prediction": labels}, index)]
    if "probabilities" in answer:
        by_label = pandas.DataFrame(answer["probabilities"], index)
        parts.append(by_label.rename(columns="p({})".format))
    if "decision_values" in answer:
        titles = ["f({} vs {})".format(*pair) for pair in answer.get("pairs", [])]
        parts.append(pandas.DataFrame(answer["decision_values"], index, titles or ["f"]))
    table = pandas.concat(parts, axis=1)
    table.attrs = {key: answer[key] for key in ABOUT_ALL_ROWS if key in answer}
    return table


class Client:
    """A client of an svmpool server. Datasets, jobs and models are the API's own JSON objects.

    `url` and `token` default to SVMPOOL_URL and SVMPOOL_TOKEN. A call is repeated for up to
    `timeout` seconds while the server is away or busy, and still takes effect only once. With
    `quiet`, the service's warnings stay in its answers, and are not issued as `ServiceWarning`.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60,
                 quiet: bool = False) -> None:
        self._server = Server(url or os.environ.get("SVMPOOL_URL") or DEFAULT_URL,
                              (token or os.environ.get("SVMPOOL_TOKEN") or "").strip(), timeout)
        self._quiet = quiet
        self._dataset_notes: Sequence[Document] = ()

    def __repr__(self) -> str:
        return f"Client({self._server.url!r})"

    def upload(self, data: Rows, y: Any = None, *, sample_weight: Any = None, groups: Any = None,
               append_to: Item | None = None, reuse: bool = False, **options: Any) -> Document:
        """Stores an array, a sparse matrix, a DataFrame or the file at a path, as a dataset.

        The options are `name`, and those of a table, such as `label="price"`. With `reuse`, a
        matrix that the server already has is not sent again. With `append_to`, the new dataset
        is that one's rows and then these. `groups` gives each row's group.
        """
        for option, values in ("label", y), ("weight", sample_weight), ("group", groups):
            if values is not None and option in options:
                raise TypeError(f"give either the column `{option}` or its values, and not both")
        frame = _uploads.as_frame(data)
        upload = (_uploads.file_or_matrix(data, y, sample_weight, groups) if frame is None else
                  _uploads.table_to_train(frame, y, sample_weight, groups))
        with upload.body:
            digest = upload.sha256()
            if append_to is not None:
                start = self.get("datasets", append_to)
                options["append_to"] = start["id"]
                for inherited in "decimal", "not_missing":  # or they would apply to its rows too
                    upload.options.pop(inherited, None)
                digest = hashlib.sha256((start["sha256"] + digest).encode()).hexdigest()
            earlier = {item["id"]: item for item in self.list("datasets", sha256=digest)}
            for item in earlier.values():
                if reuse and "table" not in item and item["name"] == options.get("name"):
                    return item
            request = Request("POST", "/v1/datasets", {**upload.options, **options}, upload.body,
                              lengthy=True)
            return self._noted(self._store_once(request, digest, set(earlier)))

    def _store_once(self, request: Request, digest: str, earlier: set[str]) -> Document:
        """An upload whose answer was lost shows as a new dataset with its hash."""
        sent = False

        def attempt() -> Document:
            nonlocal sent
            for item in self.list("datasets", sha256=digest) if sent else ():
                if item["id"] not in earlier and item["name"] == request.query.get("name"):
                    return item
            sent = True
            return dict(json.loads(self._server.send(request)))

        return self._server.persist(attempt)

    def submit(self, dataset: Item, **parameters: Any) -> Document:
        """Queues a job of any type, and returns it at once."""
        return self._json(self._submission(dataset, parameters))

    @staticmethod
    def _submission(dataset: Item, parameters: Document) -> Request:
        """However often this request is sent, it makes one job."""
        for name in {"test_dataset", "model", "warm_start"} & parameters.keys():
            if isinstance(item := parameters[name], dict):
                parameters[name] = item.get("model") or item["id"]
        if isinstance(weights := parameters.get("class_weight"), dict):
            parameters["class_weight"] = {str(label): weights[label] for label in weights}
        request = json_request("/v1/jobs", {"dataset": id_of(dataset), **parameters})
        request.headers["Idempotency-Key"] = uuid.uuid4().hex
        return request

    def wait(self, job: Item, *, progress: bool | None = None) -> Document:
        """Returns the job once it has succeeded, or raises `JobError`.

        By default, there is a progress bar in a terminal or a notebook.
        """
        return self._noted(self._wait(job, progress))

    def _wait(self, job: Item, progress: bool | None) -> Document:
        request, warned = Request("GET", path_of("jobs", job), {"wait": POLL_S}), False
        with ProgressBar(someone_watches() if progress is None else progress) as bar:
            while (now := self._json(request))["state"] in ("queued", "running"):
                if now["progress"]:
                    bar.show(now["progress"])
                elif waiting := now["waiting"]:
                    bar.say(waiting["message"])
                    if waiting["code"] in LACKS_WORKER and not bar.visible and not warned:
                        warnings.warn(f"the job waits: {waiting['message']}", ServiceWarning)
                        warned = True
            bar.say(now["state"])
        if now["state"] != "succeeded":
            error = now["error"] or {"code": "cancelled", "detail": "the job was cancelled"}
            raise JobError({**error, "job": now["id"]})
        return now

    def cancel(self, job: Item) -> Document:
        return self._json(Request("POST", path_of("jobs", job) + "/cancel"))

    def train(self, dataset: Item, *, progress: bool | None = None, **parameters: Any) -> Document:
        """Submits a job and waits for it. Ctrl-C cancels it."""
        return self._noted(self._run(dataset, parameters, progress))

    def _run(self, dataset: Item, parameters: Document, progress: bool | None) -> Document:
        submission = self._submission(dataset, parameters)
        try:
            return self._wait(self._json(submission), progress)
        except (KeyboardInterrupt, SystemExit):
            with suppress(Error):
                # The job may have begun before its id arrived, so ask for it again.
                job = self._json(submission)
                self._server.send(Request("POST", path_of("jobs", job) + "/cancel"))
            raise

    def search(self, dataset: Item, grid: str | Document = "auto", *, progress: bool | None = None,
               **parameters: Any) -> Document:
        """Trains at the best settings of a grid, such as {"c": [1, 10], "gamma": "auto"}."""
        return self._noted(self._run(dataset, {"search": grid, **parameters}, progress))

    def trials(self, job: Item) -> pandas.DataFrame:
        """A row for each setting of a search, with its score in all and in each fold."""
        import pandas
        return pandas.DataFrame([
            {**trial["settings"], "state": trial["state"], "score": trial["score"],
             **{f"fold_{fold}": score for fold, score in enumerate(trial["scores"], 1)},
             "seconds": trial["seconds"], "error": trial["error"] and trial["error"]["detail"]}
            for trial in self._json(Request("GET", path_of("jobs", job) + "/trials"))["items"]])

    def predict(self, model: Item, data: Rows, *, probabilities: bool = False,
                decision_values: bool = False, threshold: float | None = None,
                **options: Any) -> pandas.DataFrame:
        """Predicts with a model, or with a job's, for what `upload` takes or returns.

        The answer has a DataFrame's index, and for labelled rows `attrs["report"]`. With two
        classes, `threshold` takes the place of the model's own.
        """
        path = path_of("models", model) + "/predict"
        options.update(probabilities=probabilities, decision_values=decision_values,
                       threshold=threshold)
        frame = _uploads.as_frame(data)
        if isinstance(data, dict):
            request = json_request(path, {"dataset": id_of(data)}, options)
        else:
            rows = (_uploads.file_or_matrix(data) if frame is None else
                    _uploads.table_to_predict(frame))
            request = Request("POST", path, {**rows.options, **options}, rows.body)
        request.lengthy = True
        with request.body or io.BytesIO():
            answer = self._noted(self._json(request))
        return predictions_of(answer, None if frame is None else frame.index)

    def output(self, job: Item) -> pandas.DataFrame:
        """The table that a job made, such as a training job's held-out predictions."""
        import pandas
        body = self._server.fetch(Request("GET", path_of("jobs", job) + "/output"))
        return pandas.read_csv(io.BytesIO(body), keep_default_na=False, na_values=[""],
                               float_precision="round_trip")

    def words(self, model: Item) -> pandas.DataFrame:
        """The words that speak most for each class of a linear model of text, or of a job's."""
        import pandas
        answer = self._json(Request("GET", path_of("models", model) + "/weights",
                                    {"machines": False}))
        return pandas.DataFrame([
            {**{key: value for key, value in each.items() if key != "words"}, **word}
            for each in answer.get("strongest_words", []) for word in each["words"]])

    def export(self, model: Item, format: str = "libsvm") -> bytes:
        """A model, or a job's, as a file's bytes."""
        return self._server.fetch(
            Request("GET", path_of("models", model) + "/export", {"format": format}, lengthy=True))

    def import_model(self, file: str | os.PathLike[str] | bytes, **options: Any) -> Document:
        """Stores a model of svmpool's, LIBSVM's or LIBLINEAR's, from a path or from its bytes.

        The option is `name`. If an answer is lost, the model may be stored twice.
        """
        with io.BytesIO(file) if isinstance(file, bytes) else open(file, "rb") as body:
            return self._json(Request("POST", "/v1/models", options, body, lengthy=True))

    def set_alias(self, name: str, model: Item) -> Document:
        """Points an alias at a model, or at a job's, and returns the alias."""
        request = json_request(path_of("aliases", name), {"model": model_of(model)})
        request.method = "PUT"
        return self._json(request)

    def rollback(self, alias: Item) -> Document:
        """Returns an alias to its previous model. Doing so again goes further back."""
        before = self.get("aliases", alias)
        try:
            return self._json(json_request(path_of("aliases", alias) + "/rollback",
                                           {"from": before["model"]}))
        except Error as error:
            # An attempt whose answer was lost has moved it already.
            if error.code == "alias_moved" and (
                    now := self.get("aliases", alias))["model"] == before["previous"]:
                return now
            raise

    def get(self, kind: str, item: Item) -> Document:
        """Describes one of the "datasets", "jobs", "models", "aliases" or "workers"."""
        return self._json(Request("GET", path_of(kind, item)))

    def list(self, kind: str, **filters: Any) -> Iterator[Document]:
        """All items of a kind, newest first."""
        while True:
            page = self._json(Request("GET", f"/v1/{kind}", filters))
            yield from page["items"]
            filters["page_token"] = page.get("next_page_token")
            if not filters["page_token"]:
                return

    def delete(self, kind: str, item: Item) -> None:
        """Afterwards the item is gone, whether or not it was there before."""
        try:
            self._server.fetch(Request("DELETE", path_of(kind, item)))
        except Error as error:
            if not error.code.endswith("_not_found"):
                raise

    def _json(self, request: Request) -> Document:
        return dict(json.loads(self._server.fetch(request)))

    def _noted(self, answer: Document) -> Document:
        """A job repeats its dataset's warnings, which are not issued again."""
        notes = [] if self._quiet else answer.get("warnings", [])
        for note in notes:
            if note not in self._dataset_notes or "spec" not in answer:
                warnings.warn("{message} [{code}]".format_map(note), ServiceWarning, 3)
        if "sha256" in answer:
            self._dataset_notes = notes
        return answer
