"""The build, on hosts whose CUDA toolkit is not laid out as usual."""

import os
import shutil
import subprocess

import pytest

from conftest import ROOT

TOO_OLD = "echo \"nvcc fatal : Unsupported gpu architecture 'compute_90'\" >&2; exit 1"


def configure(folder, nvcc_script, *options):
    """Runs `meson setup` for folder/build, with this script first on the path as nvcc."""
    nvcc = folder / "nvcc"
    nvcc.write_text(f"#!/bin/sh\n{nvcc_script}\n")
    nvcc.chmod(0o755)
    env = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
    env.pop("LIBRARY_PATH", None)  # NVIDIA's images put the driver's stub there
    return subprocess.run(
        ["meson", "setup", folder / "build", ROOT, "-Dsolver_only=true", *options],
        env=env, capture_output=True, text=True)


def test_nvcc_may_be_a_wrapper_outside_its_toolkit(tmp_path):
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        pytest.skip("nvcc is not installed")
    setup = configure(tmp_path, f'exec {nvcc} "$@"', "-Dcuda=enabled")
    assert setup.returncode == 0, setup.stdout
    subprocess.run(["meson", "compile", "-C", tmp_path / "build", "svmpool-cuda"], check=True)
    assert (tmp_path / "build/accel/gpu/svmpool-cuda.so").exists()


def test_an_old_nvcc_costs_only_the_cuda_back_end(tmp_path):
    setup = configure(tmp_path, TOO_OLD)
    assert setup.returncode == 0, setup.stdout
    rules = (tmp_path / "build/build.ninja").read_text()
    assert "svmpool-cpu.so" in rules and "svmpool-cuda.so" not in rules


def test_asking_for_cuda_names_what_is_wrong_with_nvcc(tmp_path):
    setup = configure(tmp_path, TOO_OLD, "-Dcuda=enabled")
    assert setup.returncode != 0 and "Unsupported gpu architecture" in setup.stdout
