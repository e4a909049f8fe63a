"""CSV and JSON records, from the upload to the scored file."""

import csv
import io
import json
import random
import subprocess

import pytest

from conftest import PATIENCE_S

CSV = {"Accept": "text/csv"}


def customers(rows=80, seed=0):
    """Those on the plan "plus" with a high fee leave."""
    choose = random.Random(seed)
    for row in range(rows):
        plan, fee = choose.choice(["basic", "plus"]), choose.choice([10, 900]) + choose.random()
        yield {"customer_id": f"c{row}", "plan": plan, "fee": round(fee, 2),
               "churned": "yes" if plan == "plus" and fee > 500 else "no"}


def as_csv(records, **dialect):
    records, text = list(records), io.StringIO()
    writer = csv.DictWriter(text, records[0], **dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def messages(answer, code):
    return " ".join(note["message"] for note in answer["warnings"] if note["code"] == code)


def roles(dataset):
    return {column["name"]: column["role"] for column in dataset["table"]["columns"]}


@pytest.fixture(scope="module")
def model(pool):
    dataset = pool.upload(as_csv(customers()), label="churned")
    return pool.train(dataset, c=10, probability=True)["model"]


@pytest.fixture
def svmpool(pool, prefix, tmp_path):
    def run(arguments, check=True):
        return subprocess.run([prefix / "bin/svmpool", *arguments.split()], cwd=tmp_path,
                              env=pool.client_env, capture_output=True, text=True,
                              timeout=PATIENCE_S, check=check)
    return run


def test_the_messy_file(pool, inputs):
    refusal = pool.upload(inputs / "messy.csv", 400, label="churned")
    assert refusal["line"] == 9 and "bad_rows=drop" in refusal["advice"]

    dataset = pool.upload(inputs / "messy.csv", label="churned", bad_rows="drop")
    assert dataset["classes"] == [{"label": "no", "rows": 3}, {"label": "Yes", "rows": 2}]
    assert dataset["table"]["dropped_rows"] == 2
    assert '"Yes" and "yes"' in messages(dataset, "merged_spellings")
    columns = {column["name"]: column for column in dataset["table"]["columns"]}
    assert columns["monthly_fee"]["type"] == "number"
    assert columns["plan"]["categories"] == ["basic", "plus", "plus; family", "two\nlines"]
    assert columns["postcode"]["categories"][0] == "01067"

    answer = pool.predict(pool.train(dataset)["model"], inputs / "messy_predict.csv")
    assert len(answer["predictions"]) == 2
    assert all(word in messages(answer, "unseen_categories") for word in ("platinum", "Island"))


def test_every_form_of_the_rows_predicts_alike(pool, model):
    rows = list(customers(20, seed=1))
    expected = pool.predict(model, as_csv(rows), decision_values="true")
    assert expected["predictions"] == [row["churned"] for row in rows]
    european = [{"FEE": str(row["fee"]).replace(".", ","), "x": "x", "Plan": row["plan"].upper()}
                for row in rows]
    for body in (as_csv(european, delimiter=";"), json.dumps(rows), {"records": rows},
                 as_csv(rows).partition("\n")[2], {"dataset": pool.upload(as_csv(rows))["id"]}):
        answer = pool.predict(model, body, decision_values="true")
        assert answer["decision_values"] == expected["decision_values"]
    assert "plan" in pool.predict(model, "fee,x\n1,2\n", 422)["detail"]


def test_the_scored_file_keeps_ids_and_order_and_runs_nothing(pool, model):
    cases = ("=cmd()", 900, "yes"), ('a,"b"', 10, ""), ("007", 10, "yes")
    rows = [{"customer_id": name, "plan": "plus", "fee": fee, "churned": churned}
            for name, fee, churned in cases]
    response = pool.request("POST", f"/v1/models/{model}/predict?probabilities=true", 200, CSV,
                            data=as_csv(rows))
    header, *scored = csv.reader(io.StringIO(response.text))
    assert header[:2] == ["customer_id", "prediction"] and set(header[2:]) == {"p(no)", "p(yes)"}
    assert [row[:2] for row in scored] == [["'=cmd()", "yes"], ['a,"b"', "no"], ["007", "no"]]
    assert json.loads(response.headers["Svmpool-Report"])["metrics"]["accuracy"] == 0.5


def test_the_label_can_be_chosen_afterwards(pool):
    text = as_csv(customers(seed=2))
    first = pool.upload(text, ignore="fee")
    assert "label" in json.dumps(pool.submit(first, 422))
    by_plan, by_churn = (pool.upload(None, **{"from": first["id"], "label": label})
                         for label in ("plan", "churned"))
    assert roles(by_plan) == dict(customer_id="id", plan="label", fee="ignored", churned="feature")
    pool.delete(f"/v1/datasets/{first['id']}")
    for dataset, labels in ((by_plan, {"basic", "plus"}), (by_churn, {"yes", "no"})):
        assert set(pool.predict(pool.train(dataset)["model"], text)["predictions"]) <= labels
    pool.upload(text, 400, **{"from": by_plan["id"]})
    assert pool.upload(None, 422, **{"from": pool.upload("1 1:1")["id"]})["code"] == "not_a_table"


def test_a_form_is_as_good_as_a_raw_body(pool, model):
    text = as_csv(customers(9000))

    def send(path, status, *parts):
        return pool.request("POST", path, status, files=parts).json()

    file, label = ("file", ("rows.csv", text)), ("label", (None, "churned"))
    raw = pool.upload(text, label="churned")
    for parts in ((file, label), (label, ("name", (None, "form")), file)):
        formed = send("/v1/datasets", 201, *parts)
        assert (formed["sha256"], formed["table"]) == (raw["sha256"], raw["table"])
    assert formed["name"] == "form"
    assert send(f"/v1/models/{model}/predict", 200, file)["metrics"]["rows"] == 9000

    for words, *parts in (("more than one file", file, file), ("no file", label),
                          ("only once", file, label, label), ("bel", ("bel", (None, "x")), file),
                          ("before the file", file, ("delimiter", (None, "tab")))):
        assert words in send("/v1/datasets", 400, *parts)["detail"]
    cut = b'--bb\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + text.encode()
    assert "cut off" in pool.post("/v1/datasets", cut, 400,
                                  {"Content-Type": "multipart/form-data; boundary=bb"})["detail"]


def test_the_request_names_the_charset(pool):
    text = "size,drink\n1,café\n2,thé\n"
    assert "charset=" in pool.upload(text.encode("cp1252"), 400, label="drink")["advice"]
    for charset in ("windows-1252", "utf-16"):
        dataset = pool.post("/v1/datasets", text.encode(charset), 201,
                            {"Content-Type": f"text/csv; charset={charset}"}, label="drink")
        assert [counted["label"] for counted in dataset["classes"]] == ["café", "thé"]


def test_the_command_goes_from_a_spreadsheet_to_a_scored_one(svmpool, tmp_path):
    rows = list(customers(seed=3))
    (tmp_path / "rows.csv").write_text(as_csv(rows))
    job, other, again = (json.loads(svmpool(f"train rows.csv --json --label {rest}").stdout)
                         for rest in ("churned --search c=1,10 -g 1", "plan", "churned"))
    assert job["spec"]["dataset"] == again["spec"]["dataset"] != other["spec"]["dataset"]
    assert job["spec"]["search"]["c"] == [1, 10]
    assert "accuracy 1 " in svmpool(f"predict {job['model']} rows.csv -o scored.csv").stderr
    assert list(csv.DictReader((tmp_path / "scored.csv").open())) == [
        {"customer_id": row["customer_id"], "prediction": row["churned"]} for row in rows]


@pytest.mark.parametrize("file, label, rows, features, code, words", [
    ("notes_beside", "y", 320, ["a", "b"], "columns_left_out", '"4" (nearly empty)'),
    ("summe", "Umsatz", 60, ["Alter"], "skipped_lines", "line 62 is a total"),
    ("wide_title", "Ziel", 60, ["Alter", "Gebuehr"], "skipped_lines", "starts on line 2"),
    ("shuffled_ids", "y", 400, ["a", "b"], "columns_left_out", '"RowNumber" (identifier)')])
def test_what_is_not_data_is_left_out(pool, inputs, file, label, rows, features, code, words):
    dataset = pool.upload(inputs / f"defaults/{file}.csv", label=label)
    assert dataset["rows"] == rows
    assert [name for name, role in roles(dataset).items() if role == "feature"] == features
    assert words in messages(dataset, code)


def test_money_is_read_as_numbers(pool, inputs):
    dataset = pool.upload(inputs / "defaults/money.csv", label="Ziel")
    first, second, *_ = pool.get(f"/v1/datasets/{dataset['id']}/sample", rows=60)["items"]
    assert first["values"] == dict(Alter=30, Betrag=25348, Rabatt=0)
    assert second["values"] == dict(Alter=44, Betrag=42449, Rabatt=1.5)


def test_shuffled_row_numbers_name_the_scored_rows_and_teach_nothing(pool, inputs):
    text = (inputs / "defaults/shuffled_ids.csv").read_text()
    job = pool.train(pool.upload(text, label="y"), folds=5)
    assert job["result"]["cv"]["score"] < 0.6
    scored = pool.request("POST", f"/v1/models/{job['model']}/predict", 200, CSV, data=text).text
    assert [row[0] for row in csv.reader(io.StringIO(scored))] == [
        row[0] for row in csv.reader(io.StringIO(text))]


def test_the_command_gives_advice_that_it_can_follow(svmpool, tmp_path):
    (tmp_path / "rows.csv").write_text("n,code,a,b,\"a,b\",y\n" + "".join(
        f"{row},c{row % 20},{row % 4},{row % 5},{row % 6},{row % 2}\n"
        for row in range(30)))
    warned = svmpool("upload rows.csv --label y").stderr
    assert '"n", name it in --numbers. To train on "code", name it in --categories.' in warned
    advised = svmpool("upload rows.csv --json --numbers n --categories code --ignore a --ignore b")
    assert [name for name, role in roles(json.loads(advised.stdout)).items()
            if role == "feature"] == ["n", "code", "a,b", "y"]

    for text, advice in (("a,b\n", "say --header=false.\n"),
                         ("Fees,by,plan\na,b,c\n1,2,3\n4,5,6\n", "say --skip-lines=1."),
                         ("a,b\n1,x\n2,x\nsee total=,x\n", '"see total=" is not')):
        (tmp_path / "refused.csv").write_text(text)
        assert advice in svmpool("upload refused.csv", check=False).stderr


def test_a_table_without_features_names_what_was_left_out(pool):
    text = "code,note,y\n" + "".join(
        f"c{row % 20},said {row} things,{row % 2}\n" for row in range(30))
    refusal = pool.submit(pool.upload(text, label="y"), 422)
    assert '"code" (identifier), "note" (text)' in refusal["detail"]
    assert refusal["advice"] == ('To train on "code", name it in categories=. '
                                 'To train on "note", name it in text=.')
    assert pool.train(pool.upload(text, label="y", categories="code"))["model"]


def test_a_title_and_a_total_can_be_named_for_rows_to_predict(pool, model):
    text = '"Q1" list\n' + as_csv(customers(5)) + "all,,1,\n"
    assert len(pool.predict(model, text, skip_lines=1, total="true")["predictions"]) == 5


def test_messages_with_spilt_cells_are_read(pool, real_data):
    dataset = pool.upload(real_data / "sms-spam.csv.xz", label="v1", charset="windows-1252")
    assert dataset["rows"] == 5572
    assert 'left out: "3" (nearly empty)' in messages(dataset, "columns_left_out")


@pytest.mark.parametrize("file, label, rows, features", [
    ("titanic", "Survived", 891, 7), ("penguins_raw", "Species", 344, 15),
    ("bank-additional", "y", 4119, 20), ("winequality-white", "quality", 4898, 11)])
def test_real_tables_need_only_their_label(pool, real_data, file, label, rows, features):
    dataset = pool.upload(real_data / f"{file}.csv", label=label)
    assert (dataset["rows"], dataset["features"]) == (rows, features)
