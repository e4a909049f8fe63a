"""The OpenAPI file, the manual and the man page say what the table of parameters does."""

import json
import re

import pytest

from conftest import OPENAPI, ROOT, blobs

SCHEMAS = OPENAPI["components"]["schemas"]


@pytest.fixture(scope="module")
def parameters(pool):
    return {item["name"]: item for item in pool.get("/v1/parameters")["items"]}


def flattened(properties, prefix=""):
    for name, schema in properties.items():
        yield prefix + name, {**SCHEMAS.get(schema.get("$ref", "").split("/")[-1], {}), **schema}
        yield from flattened(schema.get("properties", {}), f"{name}.")


def test_openapi_has_the_same_names_defaults_and_choices(parameters):
    described = dict(flattened(SCHEMAS["JobSpec"]["properties"]))
    assert described.keys() == parameters.keys()
    for name, parameter in parameters.items():
        assert described[name].get("default") == parameter["default"], name
        if parameter["kind"] == "choice":
            assert sorted(described[name]["enum"]) == sorted(parameter["choices"]), name


def page_of(parameter):
    if "." in parameter["name"]:
        return parameter["name"].split(".")[0].replace("promote", "production")
    return {"kmeans": "analytics", "predict": "models"}.get(
        " ".join(parameter.get("types", [])), "training")


def test_the_manual_has_each_parameter_with_its_default(parameters):
    for name, parameter in parameters.items():
        page = (ROOT / f"docs/{page_of(parameter)}.md").read_text()
        key, default = name.split(".")[-1], parameter["default"]
        row = re.search(rf"(?m)^\| `{key}` \|([^|]*)\|", page)
        if not row or page_of(parameter) == "models":
            assert not default and re.search(f'[`"]{key}[`"]', page), name
        elif default is not None:
            shown = default if isinstance(default, str) else json.dumps(default)
            assert re.search(rf"(?<![\w.]){re.escape(shown)}(?![\w.])", row[1]), name


def test_the_man_page_has_each_choice_and_default(parameters):
    manual = (ROOT / "cli/svmpool.1").read_text().replace("\\-", "-")
    paragraphs = [text for text in manual.split(".TP") if text.lstrip().startswith(".B")]
    for name, parameter in parameters.items():
        if parameter["kind"] == "flag" or parameter["default"] is None or "." in name:
            continue
        text = " ".join(each for each in paragraphs if re.search(rf"--{name}\b", each))
        words = [parameter["default"], *(parameter.get("choices", []) if name != "type" else [])]
        for word in words:
            assert re.search(rf"(?<![\w.]){re.escape(str(word))}(?!\w)", text), (name, word)


@pytest.mark.parametrize("job", [
    {"type": "c_svc"}, {"type": "nu_svr", "kernel": "poly"}, {"type": "one_class"},
    {"type": "c_svc", "solver": "qr", "kernel": "linear"}, {"type": "kmeans"}, {"type": "profile"}])
def test_a_parameter_is_taken_just_where_the_table_says(pool, parameters, job):
    dataset = pool.upload(blobs())["id"]
    settings = {"solver": "smo", "kernel": "rbf", **job}
    for name, parameter in parameters.items():
        if parameter["default"] is None or name in job or "." in name:
            continue
        applies = not parameter["needs_score"] and all(
            settings[key] in parameter.get(f"{key}s", [settings[key]])
            for key in ["type", "solver", "kernel"])
        answer = pool.post("/v1/jobs", {"dataset": dataset, **job, name: parameter["default"]},
                           200 if applies else 422, dry_run="true")
        assert name in answer["spec"] if applies else answer["code"] == "unused_parameter"
