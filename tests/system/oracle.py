"""Debian's LIBSVM, seeded data for it, and its model files evaluated in NumPy."""

import subprocess
from itertools import combinations

import numpy as np

TYPES = ["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"]
KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed"]
FLAGS = {"c": "-c", "nu": "-n", "epsilon": "-p", "gamma": "-g", "degree": "-d", "coef0": "-r",
         "tolerance": "-e", "probability": "-b"}
FEATURES = 5


def make_rows(svm_type, count, seed):
    """A fifth of the values are zeros. A classifier gets three overlapping classes."""
    generator = np.random.default_rng(seed)
    group = generator.integers(3, size=count)
    x = generator.normal(0.5, 0.5, (count, FEATURES)) + 1.5 * np.eye(FEATURES)[group]
    x = np.round(x * (generator.random(x.shape) > 0.2), 4)  # LIBSVM saves eight digits
    if svm_type == "one_class":
        return x, np.ones(count)
    if svm_type.endswith("svr"):
        return x, np.round(np.sin(x[:, 0]) + x[:, 1] / 2 + generator.normal(0, 0.2, count), 4)
    return x, np.array([7.0, -1.0, 2.0])[group]


def as_text(x, y, first=1):
    return "".join(
        f"{label:.17g} " + " ".join(f"{i}:{v:.17g}" for i, v in enumerate(row, first) if v) + "\n"
        for row, label in zip(x, y))


def as_json(x, y, **more):
    return {"x": x.tolist(), "y": y.tolist(), **{key: more[key].tolist() for key in more}}


def kernel_matrix(spec, x, z):
    if spec["kernel"] == "rbf":
        return np.exp(-spec["gamma"] * ((x[:, None] - z[None]) ** 2).sum(2))
    if spec["kernel"] == "linear":
        return x @ z.T
    inner = spec["gamma"] * x @ z.T + spec["coef0"]
    return np.tanh(inner) if spec["kernel"] == "sigmoid" else inner ** spec["degree"]


def svm_train(folder, text, spec):
    """Returns the model file's text, and the objective summed over its machines."""
    command = ["/usr/bin/svm-train", "-s", TYPES.index(spec["type"]),
               "-t", KERNELS.index(spec["kernel"])]
    for key in FLAGS.keys() & spec.keys():
        command += [FLAGS[key], 1 * spec[key]]
    for label, weight in spec.get("class_weight", {}).items():
        command += [f"-w{label}", weight]
    (folder / "train").write_text(text)
    output = subprocess.check_output([*map(str, command), "train", "model"], cwd=folder, text=True)
    objective = sum(float(line.split()[2].rstrip(","))
                    for line in output.splitlines() if line.startswith("obj = "))
    return (folder / "model").read_text(), objective


def svm_predict(folder, model, text, *flags):
    """Returns the words of each line of its output file."""
    (folder / "model").write_text(model)
    (folder / "rows").write_text(text)
    subprocess.check_call(["/usr/bin/svm-predict", "-q", *flags, "rows", "model", "out"],
                          cwd=folder)
    return [line.split() for line in (folder / "out").read_text().splitlines()]


class ModelFile:
    """coef[vector, pair] is the vector's coefficient in that pair's machine, or 0."""

    def __init__(self, text, features=FEATURES):
        head, body = text.split("SV\n")
        self.head = {line.split()[0]: line.split()[1:] for line in head.splitlines()}
        self.spec = {key: float(self.head[key][0]) for key in self.head.keys() & FLAGS.keys()}
        self.spec["kernel"] = self.head["kernel_type"][0].replace("polynomial", "poly")
        self.rho = np.array(self.head["rho"], float)
        self.labels = [float(label) for label in self.head.get("label", [])]

        classes = int(self.head["nr_class"][0])
        lines = [line.split() for line in body.splitlines()]
        self.vectors = np.zeros((len(lines), features))
        for vector, line in zip(self.vectors, lines):
            for index, value in (entry.split(":") for entry in line[classes - 1:]):
                vector[int(index) - 1] = float(value)

        slots = np.array([line[:classes - 1] for line in lines], float)
        owner = np.repeat(range(classes), np.array(self.head.get("nr_sv", [len(lines), 0]), int))
        self.pairs = list(combinations(range(classes), 2))
        self.coef = np.column_stack([slots[:, j - 1] * (owner == i) + slots[:, i] * (owner == j)
                                     for i, j in self.pairs])

    def decide(self, x):
        return kernel_matrix(self.spec, x, self.vectors) @ self.coef - self.rho
