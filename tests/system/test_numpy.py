"""NumPy's .npy and .npz as datasets and as rows to predict, and dense rows through the service."""

import gzip
import io
import subprocess
import zipfile

import numpy as np
import pytest
from scipy import sparse

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 7)).astype(np.float32) * (RANDOM.random((120, 7)) < 0.9)
Y = (X[:, 0] + X[:, 1] ** 2 > 0.7).astype(int)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def csr(x, **others):
    x = sparse.csr_matrix(x)
    return {"format": "csr", "shape": x.shape, "data": x.data, "indices": x.indices,
            "indptr": x.indptr, **others}


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError


def piped(method, zip64, **arrays):
    """Such an archive gives each member's size and checksum only after it."""
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w", method) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=zip64) as member:
                np.save(member, array)
    return pipe.getvalue()


def read_back(pool, dataset):
    items = pool.get(f"/v1/datasets/{dataset['id']}/sample", rows=1000)["items"]
    x = [[item["values"].get(str(f + 1), 0) for f in range(dataset["features"])] for item in items]
    return x, [item["label"] for item in items]


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "i1", "u1", "<i2",
                                   ">u2", ">i4", "<u4", "<i8", ">i8", "<u8", "?"])
def test_every_type_and_order_is_read_exactly(pool, dtype):
    x = (X if "f" in dtype else np.abs(X * 30) if "u" in dtype else X * 30).astype(dtype)
    if x.dtype.kind == "f":
        x[0, :2] = np.finfo(dtype).max, np.finfo(dtype).tiny / 4
    elif x.dtype.kind != "b":
        x[0, :2] = np.iinfo(dtype).min, np.iinfo(dtype).max // 2 + 1
    for array in x, np.asfortranarray(x):
        dataset = pool.upload(npy(array))
        assert (dataset["format"], dataset["labels"]) == ("npy", "none")
        assert dataset["nonzeros"] == np.count_nonzero(x)
        assert read_back(pool, dataset)[0] == x.astype(float).tolist()


def test_every_kind_of_archive_gives_the_same_dataset(pool):
    weight = np.arange(len(X)) % 3
    expected = pool.upload({"x": X.tolist(), "y": Y.tolist(), "weight": weight.tolist()})
    lists = {"y": Y, "weight": weight}
    jumbled = csr(X[:, ::-1], **lists)
    jumbled["indices"] = X.shape[1] - 1 - jumbled["indices"]
    for body in [npz(x=X, **lists), npz(np.savez_compressed, **lists, X=np.asfortranarray(X)),
                 npz(x=X.astype(float), y=Y[:, None], weight=weight),
                 gzip.compress(npz(x=X, **lists)),
                 npz(np.savez_compressed, **csr(X, **lists)), npz(**jumbled),
                 piped(zipfile.ZIP_STORED, True, x=X, **lists),
                 piped(zipfile.ZIP_DEFLATED, False, x=X, **lists)]:
        dataset = pool.upload(body)
        assert dataset["format"] == "npz"
        for key in "rows features nonzeros base positional weighted variance classes".split():
            assert dataset[key] == expected[key], key
        assert read_back(pool, dataset) == (X.tolist(), Y.tolist())


def test_a_file_from_scipy_keeps_its_width(pool):
    file = io.BytesIO()
    sparse.save_npz(file, sparse.csr_matrix(([1.5, 2], ([0, 2], [0, 40])), shape=(4, 10**9)))
    dataset = pool.upload(file.getvalue(), format="npz")
    assert (dataset["rows"], dataset["features"], dataset["nonzeros"]) == (4, 10**9, 2)


def test_a_target_may_be_any_float(pool):
    y = (Y + 0.5) * 1e20
    assert read_back(pool, pool.upload(npz(x=X, y=y)))[1] == y.tolist()


def test_labels_may_be_text(pool):
    names = np.array(["née", "猫 and 🐕"])[Y]
    for y in names, names.astype(">U20"), np.char.encode(names):
        assert read_back(pool, pool.upload(npz(x=X, y=y)))[1] == names.tolist()


def test_arrays_larger_than_the_buffers_arrive_whole(pool):
    x = RANDOM.normal(size=(2500, 500))
    bodies = [npy(x), npy(np.asfortranarray(x)), npz(**csr(x))]
    first, *others = (read_back(pool, pool.upload(body))[0] for body in bodies)
    assert first[0] in x[:3].tolist() and others == [first, first]


def with_value(value, dtype=float):
    x = X.astype(dtype)
    x[101, 3] = value
    return x


def flipped(body, at):
    return body[:at] + bytes([body[at] ^ 1]) + body[at + 1:]


REFUSALS = [
    (npy(with_value(np.nan, "f4")), "not_finite", "x[101, 3]: a value is NaN"),
    (npy(np.asfortranarray(with_value(np.inf, "f2"))), "not_finite", "x[101, 3]: a value is inf"),
    (npy(with_value(2**53 + 1, "i8")), "bad_number", "x[101, 3]"),
    (npz(x=X, y=with_value(np.nan)[:, 3]), "not_finite", "y[101]"),
    (npz(**csr(with_value(np.nan))), "not_finite", "x[101]: data["),
    (npz(x=X, y=Y.astype(object)), "bad_array", "y: the array holds pickled"),
    (npz(x=sparse.csr_matrix(X)), "bad_array", "pickled"),
    (npy(X.astype(complex)), "bad_array", "<c16"),
    (npy(np.zeros(3, [("a", "f4")])), "bad_array", "named fields"),
    (npy(X.astype(str)), "wrong_type", "text"),
    (npy(X[0]), "bad_array", "two dimensions"),
    (npy(X[None]), "bad_array", "more than two"),
    (npy(X[:, :0]), "bad_array", "no columns"),
    (npy(X[:0]), "no_rows", "no rows"),
    (npy(X)[:-1], "bad_array", "last 1 bytes"),
    (npy(X)[:40], "bad_array", "cut off in its header"),
    (npy(X) + npy(Y), "bad_array", "more data follows"),
    (npy(X).replace(b"(120, 7), }" + b" " * 9, b"(120000000000, 7), }"), "dataset_too_large", "16"),
    (npz(x=X, y=Y)[:-1], "bad_compression", "cut off"),
    (npz(x=X, y=Y).partition(b"y.npy")[0][:-30], "bad_compression", "cut off"),
    (flipped(npz(x=X), 1001), "bad_compression", "damaged"),
    (piped(zipfile.ZIP_BZIP2, False, x=X), "bad_compression", "deflating"),
    (npz(arr_0=X), "unknown_key", "arr_0"),
    (npz(y=Y), "no_rows", "no array x"),
    (npz(x=X, X=X), "duplicate_key", "x"),
    (npz(x=X, y=Y[1:]), "length_mismatch", "119"),
    (npz(x=X, y=X), "length_mismatch", "120 by 7"),
    (npz(x=X, weight=-Y), "negative_weight", "-1"),
    (npz(x=X, y=np.array(["a", ""])[Y]), "missing_label", "y["),
    (npz(**csr(X, format="csc")), "bad_array", "csc"),
    (npz(**csr(X, shape=(120, 6))), "bad_index", "6 columns"),
    (npz(**csr(X, shape=(121, 7))), "bad_array", "indptr"),
    (npz(**csr([[1, 2]], indices=[1, 1])), "duplicate_index", "x[0]: index 1"),
]


@pytest.mark.parametrize("body, code, words", REFUSALS, ids=[words for *_, words in REFUSALS])
def test_a_refusal_names_the_cause(pool, body, code, words):
    problem = pool.upload(body, None)
    assert problem["code"] == code and words in problem["detail"], problem


def test_a_wrong_format_is_named(pool):
    assert "format=npy" in str(pool.upload(npy(X), 400, format="csv"))
    assert pool.upload("1 1:2\n", 400, format="npy")["code"] == "wrong_format"
    assert pool.upload(npy(X), 400, format="npz")["code"] == "wrong_format"


def test_arrays_are_predicted_like_lists(pool):
    model = pool.train(pool.upload(npz(x=X, y=Y)))["model"]
    expected = pool.predict(model, {"x": X.tolist(), "y": Y.tolist()}, decision_values="true")
    assert expected["metrics"]["accuracy"] > 0.9
    for body in npz(x=X, y=Y), npz(**csr(X, y=Y)):
        assert pool.predict(model, body, decision_values="true") == expected
    many = pool.predict(model, npy(np.tile(X, (400, 1))))
    assert many["predictions"] == expected["predictions"] * 400
    assert pool.predict(model, npy(X[:, 1:]), 422)["code"] == "feature_count"


@pytest.mark.parametrize("spec", [
    {}, {"scale": "standard", "folds": 3, "probability": True},
    {"kernel": "linear", "scale": "minmax"}, {"type": "one_class"}, {"solver": "qr"},
])
def test_a_job_does_not_depend_on_how_rows_are_stored(pool, spec):
    x = X * (np.arange(X.size).reshape(X.shape) % 5 < 3)  # dense only if it comes so
    dense, held_sparse = (pool.upload(body) for body in [npz(x=x, y=Y), npz(**csr(x, y=Y))])
    models = [pool.train(dataset, **spec)["model"] for dataset in (dense, held_sparse)]
    first, second = (pool.predict(model, npy(X), decision_values="true") for model in models)
    assert first["decision_values"] == second["decision_values"]


def test_floats_are_stored_in_little_more_than_their_size(start_pool):
    pool = start_pool(workers="none")
    body = npy(RANDOM.normal(size=(500, 200)).astype(np.float32))
    pool.upload(body)
    [file] = (pool.data_dir / "datasets").iterdir()
    assert len(body) < file.stat().st_size < 1.02 * len(body)


def test_the_command_takes_arrays(pool, prefix, tmp_path):
    np.savez(tmp_path / "train.npz", x=X, y=Y)
    np.save(tmp_path / "new.npy", X)

    def run(*arguments):
        return subprocess.run([prefix / "bin/svmpool", *arguments], env=pool.client_env, check=True,
                              cwd=tmp_path, stdout=subprocess.PIPE, text=True).stdout
    run("train", "train.npz", "--name", "from-arrays")
    answers = [line.split(",")[-1] for line in run("predict", "from-arrays", "new.npy").split()]
    assert np.mean(np.array(answers[-len(Y):]) == Y.astype(str)) > 0.9
