"""Every formulation and kernel, with weights, on every device, against Debian's svm-train."""

import numpy as np
import pytest

from conftest import Pool
from oracle import TYPES, ModelFile, as_json, as_text, make_rows, svm_train

DEVICES = ["cpu", "opencl:0", "xrt:sim"]
TOLERANCE = 1e-6
# LIBSVM rounds kernel values to float, so it solves a slightly different problem.
DECISION_MARGIN = 1e-3

TYPE_PARAMETERS = {
    "c_svc": {"c": 2, "class_weight": {"7": 2.5, "-1": 0.5}},
    "nu_svc": {"nu": 0.6},
    "one_class": {"nu": 0.3},
    "epsilon_svr": {"c": 2, "epsilon": 0.15},
    "nu_svr": {"c": 2, "nu": 0.4},
}
KERNEL_PARAMETERS = {
    "linear": {},
    "poly": {"gamma": 0.3, "degree": 2, "coef0": 1},
    "rbf": {"gamma": 0.4},
    "sigmoid": {"gamma": 0.15, "coef0": -0.5},
}


@pytest.fixture(scope="module", params=DEVICES)
def device(request, prefix, tmp_path_factory):
    backend = request.param.partition(":")[0]
    if not (prefix / f"lib/svmpool/svmpool-{backend}.so").exists():
        pytest.skip(f"the {backend} back end was not built")
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"), workers=request.param)
    yield pool, backend
    pool.close()


class Case:
    """One job on rows whose weights are 0 to 3, so that LIBSVM can be given copies instead."""

    def __init__(self, device, svm_type, kernel):
        self.pool, backend = device
        self.x, self.y = make_rows(svm_type, 150, seed=1)
        self.weight = np.random.default_rng(2).integers(4, size=len(self.y))
        self.spec = {"type": svm_type, "kernel": kernel, "tolerance": TOLERANCE,
                     **TYPE_PARAMETERS[svm_type], **KERNEL_PARAMETERS[kernel]}
        dataset = self.pool.upload(as_json(self.x, self.y, weight=self.weight))
        job = self.pool.train(dataset, backend=backend, **self.spec)
        assert job["device"]["backend"] == backend
        self.model, self.result = job["model"], job["result"]


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("svm_type", TYPES)
def test_the_solution_is_libsvms(device, tmp_path, svm_type, kernel):
    case = Case(device, svm_type, kernel)
    copies = as_text(case.x.repeat(case.weight, 0), case.y.repeat(case.weight))
    text, objective = svm_train(tmp_path, copies, case.spec)
    assert case.result["objective"] == pytest.approx(objective, rel=1e-4)

    theirs = ModelFile(text)
    assert ModelFile(case.pool.export(case.model)).labels == theirs.labels
    unseen, _ = make_rows(svm_type, 50, seed=3)
    answer = case.pool.predict(case.model, {"x": unseen.tolist()}, decision_values="true")
    expected = theirs.decide(unseen)
    assert np.abs(answer["decision_values"] - expected).max() < (
        DECISION_MARGIN * np.abs(expected).max())


def machine_problem(case, model, pair, implied):
    """Each row's target and the bounds of its coefficient, and the half-width of the tube."""
    spec, y = case.spec, case.y
    if spec["type"] == "one_class":
        return 0 * y, 0 * y, case.weight, 0
    limit = case.weight * spec.get("c", implied)
    if spec["type"].endswith("svr"):
        return y, -limit, limit, spec.get("epsilon", implied)
    limit = limit * np.array([spec.get("class_weight", {}).get(f"{label:g}", 1) for label in y])
    first, second = (1.0 * (y == model.labels[c]) for c in model.pairs[pair])
    return first - second, -limit * second, limit * first, 0


@pytest.mark.parametrize("svm_type", TYPES)
def test_a_sigmoid_solution_meets_the_optimality_conditions(device, svm_type):
    """The problem is not convex, so two right solvers may end at different points."""
    case = Case(device, svm_type, "sigmoid")
    model = ModelFile(case.pool.export(case.model))
    support = case.pool.get(f"/v1/models/{case.model}/support")["rows"]
    for pair, machine in enumerate(case.result["machines"]):
        target, low, high, tube = machine_problem(case, model, pair, machine["implied"])
        coef = np.zeros(len(target))
        coef[support] = model.coef[:, pair]
        slack = 1e-9 * high.max()
        assert np.all((low - slack <= coef) & (coef <= high + slack))

        residual = target - model.decide(case.x)[:, pair]
        margin = 10 * TOLERANCE * max(1, high.max())
        may_rise, may_fall = coef < high - slack, coef > low + slack
        assert np.all((residual <= np.where(coef < 0, -tube, tube) + margin)[may_rise])
        assert np.all((residual >= np.where(coef > 0, tube, -tube) - margin)[may_fall])

        if svm_type != "one_class":
            assert coef.sum() == pytest.approx(0, abs=1e-6)
        if "nu" in case.spec:
            capacity = np.maximum(high, -low).sum()
            assert np.abs(coef).sum() == pytest.approx(case.spec["nu"] * capacity, rel=1e-6)
