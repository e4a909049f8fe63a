"""The dashboard has no dead end: everything can be found, and whatever is offered can work."""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile

import pytest

from browser import customers, newest, until
from conftest import Pool, blobs

API_WORDS = r"\w=|curl|_sv[cr]|e\+\d|[{}]|/v1"
MODEL = ("svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 2\n"
         "nr_sv 1 1\nSV\n1 1:1\n-1 1:-1\n")


@pytest.fixture(scope="module")
def crowded(prefix, tmp_path_factory):
    """Over a hundred datasets and models, the oldest named "Needle", and all the rest alike."""
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"))
    pool.train(pool.upload(blobs(), name="Needle"), name="Needle")
    pool.train(pool.upload(blobs(), name="hay"), name="hay")
    for _ in range(101):
        for path, body in ("datasets", "1 1:1\n"), ("models", MODEL):
            pool.session.post(f"{pool.url}/v1/{path}?name=hay", body,
                              headers={"Authorization": f"Bearer {pool.token}"}).raise_for_status()
    yield pool
    pool.close()


def rows(browser):
    return browser.run("return [...document.querySelectorAll('td.name a')].map((a) => a.hash)")


def test_every_list_is_searched_by_name(browser, crowded):
    browser.sign_in(crowded)
    for section in "jobs", "datasets", "models":
        browser.visit(section)
        assert browser.type("Search by name", "nEEd") == "nEEd"
        until(lambda: len(rows(browser)) == 1)
        browser.see("Needle")
    browser.visit("jobs?dataset=Needle")
    until(lambda: len(rows(browser)) == 1)


def test_a_list_is_paged_both_ways_from_its_top(browser, crowded):
    browser.sign_in(crowded, "datasets")
    pages = [rows(browser)]
    for _ in range(2):
        browser.press("Older")
        until(lambda: rows(browser) != pages[-1])
        assert browser.run("return scrollY") == 0
        pages.append(rows(browser))
    for page in pages[1], pages[0]:
        browser.press("Newer")
        until(lambda: rows(browser) == page)


def test_a_menu_reaches_the_oldest_and_tells_namesakes_apart(browser, crowded):
    needle = crowded.get("/v1/models/Needle")["id"]
    browser.sign_in(crowded, "compare")
    names = browser.run("return [...document.querySelector('select')].map((item) => item.text)")
    assert len(set(names)) > len(names) - 3 > 40  # two ids may end alike
    browser.fill("Find models by name", "needle")
    until(lambda: browser.all(f"option[value={needle}]"))
    browser.fill("Model A", needle)
    until(lambda: needle in browser.driver.current_url)


def test_no_download_is_offered_that_would_fail(browser, pool):
    scaled = pool.train(pool.upload(blobs()), scale="standard")
    kernel = pool.train(pool.upload("1 0:1 1:1 2:0\n2 0:2 1:0 2:1\n"), kernel="precomputed")
    browser.sign_in(pool)
    for job, absent in (kernel, "ONNX"), (scaled, "LIBSVM"):
        browser.visit(f"models/{job['model']}")
        assert f"Download {absent}" not in browser.buttons()
        browser.see(f"Not as {absent}.")


def test_what_was_deleted_is_not_offered(browser, pool):
    dataset = pool.upload(blobs())
    job, other = pool.train(dataset), pool.train(dataset)
    for path in f"datasets/{dataset['id']}", f"models/{job['model']}", f"jobs/{other['id']}":
        pool.delete(f"/v1/{path}")
    browser.sign_in(pool, f"jobs/{job['id']}")
    assert not {"Run again", "Open the model"} & set(browser.buttons())
    browser.see("Its model was deleted", "Cannot run again: its dataset was deleted")
    browser.visit(f"models/{other['model']}")
    browser.see("Job deleted")
    assert "Its job" not in browser.text()


def test_clusters_are_downloaded(browser, pool):
    job = pool.train(pool.upload(blobs(spread=0.1)), type="kmeans", clusters=2, name="two")
    browser.sign_in(pool, f"jobs/{job['id']}")
    browser.press("Download the clusters")
    found = [row["prediction"] for row in
             csv.DictReader(browser.downloaded("two clusters.csv").splitlines())]
    assert len(set(found)) == 2 and found == found[:2] * 30


def test_a_stored_dataset_or_a_ragged_file_is_scored(browser, pool, tmp_path):
    dataset = pool.upload(customers(), label="churned", name="stored")
    browser.sign_in(pool, f"models/{pool.train(dataset)['model']}")
    browser.fill("Or a stored dataset", dataset["id"])
    browser.press("Download the predictions")
    assert browser.downloaded("stored predictions.csv").count("yes") == 30

    (tmp_path / "ragged.csv").write_text(
        "who,age,spend,plan\nAnn,70,20,plus\nBo,1,2,3,4,5\nCy,25,20,plus\n")
    browser.choose_file(tmp_path / "ragged.csv")
    browser.press("Use “Bad rows: Drop them”")
    browser.see("Scored 2 rows", "were left out: 1")
    browser.press("Reading options")
    browser.fill("Id column", "who\t")
    browser.press("Download the predictions")
    assert browser.downloaded("ragged predictions.csv").split() == [
        "who,prediction", "Ann,yes", "Cy,no"]
    assert browser.refusals() == ["400"]


def test_a_refused_file_is_told_what_to_press(browser, pool, tmp_path):
    sheet = io.BytesIO()
    with zipfile.ZipFile(sheet, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    browser.sign_in(pool, "datasets")
    for name, content, advice in [
            ("sheet.xlsx", sheet.getvalue(), "Save the sheet as CSV"),
            ("header.csv", b"age,plan\n", "“Header: None”"),
            ("latin.csv", "town,size\nKöln,1.5\nUlm,2.5\n".encode("cp1252"), "Charset")]:
        (tmp_path / name).write_bytes(content)
        browser.choose_file(tmp_path / name)
        browser.see(advice)
    assert not re.search(f"{API_WORDS}|gzip", browser.all("main .card")[0].text)
    browser.press("Use “Charset: windows-1252”")
    browser.press("open the dataset")
    browser.see("Köln")
    assert browser.refusals() == ["400"] * 3


def test_advice_names_the_controls_and_can_be_followed(browser, pool):
    table = '"net, gross",1,n,y\n' + "".join(
        f"{n % 7 * 11700.5},{n % 5},{n},{n % 2}\n" for n in range(30))
    dataset = pool.upload(table, label="y")
    browser.sign_in(pool, f"datasets/{dataset['id']}")
    browser.see('To train on "n", give it the type “Number” under “Columns”.', "over 70,200")
    browser.fill("Folds", "1\t")
    browser.see("“Folds” must be")
    assert not re.search(API_WORDS, browser.text()) and "Train" not in browser.buttons()
    assert browser.refusals() == ["422"]
    browser.fill("Folds", "2\t")
    browser.fill("Role of net, gross", "ignored")
    browser.fill("Type of n", "number")
    browser.press("Train")
    browser.see("Resolved settings")
    columns = newest(pool, "datasets")["table"]["columns"]
    assert [column["name"] for column in columns if column["role"] == "feature"] == ["1", "n"]

    browser.visit(f"jobs/{pool.train(dataset, solver='qr', class_weight={'1': 2})['id']}")
    browser.see("Resolved settings")
    assert not re.search(API_WORDS, browser.text().partition("From a terminal")[0])


def test_a_damaged_dataset_can_be_deleted_and_its_model_used(browser, start_pool):
    pool = start_pool()
    job = pool.train(pool.upload(blobs()))
    [path] = (pool.data_dir / "datasets").iterdir()
    path.unlink()
    path.write_bytes(bytes(4096))
    browser.sign_in(pool, f"datasets/{job['spec']['dataset']}")
    browser.see("Upload the dataset again")
    assert "Delete" in browser.buttons() and "Train" not in browser.buttons()
    browser.visit(f"models/{job['model']}")
    browser.see("Try a row")
    assert browser.refusals() == ["500", "500"]


def test_an_admin_sees_owners_and_keeps_them(browser, pool):
    hers = {"Authorization": f"Bearer {pool.post('/v1/tokens', {'owner': 'grace'}, 201)['token']}"}
    dataset = pool.post("/v1/datasets", blobs(), 201, hers)
    job = pool.wait(pool.post("/v1/jobs", {"dataset": dataset["id"]}, 202, hers))
    browser.sign_in(pool)
    for view in "jobs", "datasets", "models", f"jobs/{job['id']}":
        browser.visit(view)
        browser.see("grace")
    browser.press("Run again")
    until(lambda: newest(pool, "jobs")["id"] != job["id"])
    assert newest(pool, "jobs")["owner"] == "grace"


def test_two_workers_of_one_host_are_told_apart(browser, start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu")
    browser.sign_in(pool, "pool")
    browser.see(*(f"process {worker['pid']}" for worker in pool.workers(2)))


def test_a_reader_is_not_invited_to_make_anything(browser, pool):
    token = pool.post("/v1/tokens", {"owner": "visitor", "role": "read_only"}, 201)["token"]
    browser.sign_in(pool, token=token)
    for section in "jobs", "datasets", "models":
        browser.visit(section)
        assert not re.search("(?i)upload|train", browser.text())


def test_a_model_is_called_as_its_page_says(browser, pool, prefix):
    environment = {**pool.client_env, "no_proxy": "*", "SVMPOOL_URL": "",
                   "PYTHONPATH": prefix / "lib/svmpool/python"}
    model = pool.train(pool.upload(customers(), label="churned"), probability=True)["model"]
    browser.sign_in(pool, f"models/{model}")
    answers = []
    for language, shell in ("curl", ["sh", "-c"]), ("Python", [sys.executable, "-c"]):
        browser.press(f"Copy as {language}")
        answers.append(subprocess.run([*shell, browser.clipboard()], env=environment, check=True,
                                      capture_output=True, text=True).stdout)
    [chances] = json.loads(answers[0])["probabilities"]
    assert float(answers[1].split()[-1]) == pytest.approx(chances["yes"], abs=1e-5)
