"""`./dev xclbin`, against stand-ins for the tools of Vitis."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT

VITIS = {"v++": f'exec {sys.executable} {ROOT}/tests/system/vitis_stand_in.py "$@"',
         "vivado": f'exec tclsh {ROOT}/tests/system/vivado_stand_in.tcl "$@"',
         "platforminfo": "true", "emconfigutil": 'echo emconfigutil "$@"'}


def build(folder, *arguments, tools=VITIS, **env):
    for name, script in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    env.update(PATH=f"{folder}:/usr/bin:/bin", SVMPOOL_XCLBIN_DIR=str(folder))
    return subprocess.run([ROOT / "dev", "xclbin", *arguments], env={**os.environ, **env},
                          text=True, capture_output=True)


def memories(folder):
    """For each kernel that is linked, the memory of each unit."""
    config = next(folder.glob("*/link.cfg")).read_text()
    return {kernel: [re.search(rf"sp={name}_{unit + 1}\.m_axi_gmem0:(\S+)", config)[1]
                     for unit in range(int(units))]
            for name, kernel, units in re.findall(r"nk=(svm_(\w+)_v\d+):(\d+)", config)}


@pytest.mark.parametrize("card, units", [("u200", 4), ("U250", 4), ("u280", 6),
                                         ("xilinx_u55c_gen3x16_xdma_2_1", 6)])
def test_rows32_alone_gives_each_unit_memory_of_its_own(tmp_path, card, units):
    result = build(tmp_path, card, "rows32")
    assert result.returncode == 0, result.stderr
    assert card.lower() in result.stdout and "--link --target hw " in result.stdout
    assert len(list(tmp_path.glob("svmpool-*.xclbin"))) == 1
    wired = memories(tmp_path)
    assert list(wired) == ["rows32"] and len(set(wired["rows32"])) == units
    assert next(tmp_path.glob("*/link.cfg")).read_text().count("slr=") == units


@pytest.mark.parametrize("card, units, vectors", [("u200", 4, 64), ("u250", 4, 96), ("u280", 4, 64),
                                                  ("u55c", 5, 64)])
def test_the_default_build_has_a_tile_for_each_memory(tmp_path, card, units, vectors):
    result = build(tmp_path, card)
    assert result.returncode == 0, result.stderr
    wired = memories(tmp_path)
    assert {kernel: len(set(banks)) for kernel, banks in wired.items()} == {
        "rows16": units, "rows32": 1}
    config = (tmp_path / card / "link.cfg").read_text()
    assert re.findall(r"m_axi_gmem1:(\S+)", config) == wired["rows16"]
    top = (tmp_path / card / "rows16/source/svm_rows16_v2.sv").read_text()
    assert re.findall(r"VECTORS += (\d+),", top) == [str(vectors)]


def test_the_package_lays_out_the_registers_as_the_kernel_does(tmp_path):
    said = build(tmp_path, "u200").stdout
    offsets = re.findall(r"set_property address_offset (\d+) (\w+)", said)
    assert {name: int(offset) for offset, name in offsets} == {
        "CTRL": 0, "GIER": 4, "IP_IER": 8, "IP_ISR": 0xc, "matrix": 0x10, "held": 0x1c,
        "streamed": 0x28, "results": 0x34, "words": 0x40, "held_count": 0x48,
        "streamed_count": 0x50, "mode": 0x58}


def test_every_kernel_is_valid_cpp_and_synthesis_stops_after_the_check(tmp_path):
    result = build(tmp_path, "u200", "hls", "--to", "synthesis", VITIS_COMPILES="yes")
    assert result.returncode == 0, result.stderr
    assert "--link" not in result.stdout and not list(tmp_path.glob("*.xclbin"))
    assert {kernel: len(set(banks)) for kernel, banks in memories(tmp_path).items()} == {
        "rows32": 4, "rows64": 4, "gilbert": 1, "householder": 1, "ascent": 4}
    assert result.stdout.count("loops meet their intervals") == 5


def test_emulation_has_its_own_target_file_and_configuration(tmp_path):
    result = build(tmp_path, "--to", "emulation", "--mhz", "200", "u250", "householder")
    assert result.returncode == 0, result.stderr
    assert set(re.findall(r"--target (\w+)", result.stdout)) == {"hw_emu"}
    assert re.findall(r"--kernel_frequency (\d+)", result.stdout) == ["200"] * 3
    assert "emconfigutil --platform xilinx_u250" in result.stdout
    assert f"EMCONFIG_PATH={tmp_path}/u250-emulation" in result.stdout
    assert (tmp_path / "svmpool-u250-emulation.xclbin").exists()


@pytest.mark.parametrize("fault, message", [
    ("slow", "multiply_rows has an interval of 16, not 1"),
    ("unpipelined", "do not say that the loop multiply_rows was pipelined"),
    ("narrow", "m_axi_gmem0 of 512 bits, and has m_axi_gmem0 of 32 bits"),
    ("reads", "no burst reads of 512 bits"),
    ("silent", "do not say that the loop hold_vectors was pipelined"),
])
def test_a_kernel_that_misses_its_design_is_not_routed(tmp_path, fault, message):
    result = build(tmp_path, "u200", VITIS_FAULT=fault)
    assert result.returncode == 1 and message in result.stderr and "--link" not in result.stdout


def test_the_check_can_be_overruled(tmp_path):
    result = build(tmp_path, "u200", "--unchecked", VITIS_FAULT="slow")
    assert result.returncode == 0 and "interval of 16" in result.stderr
    assert (tmp_path / "svmpool-u200.xclbin").exists()


@pytest.mark.parametrize("arguments, tools, message", [
    (["u200"], {}, "v++ is not on the PATH"),
    (["u200"], {**VITIS, "platforminfo": "false"}, "cannot find the platform xilinx_u200"),
    (["u200"], {**VITIS, "v++": "echo no licence >&2; exit 1"}, "no licence"),
    (["u50"], {}, "not a platform"),
    (["u200", "rows8"], {}, "not a kernel"),
    (["u200", "--to", "routing"], {}, "--to takes"),
    (["u200", "--mhz", "fast"], {}, "--mhz takes"),
])
def test_the_build_says_what_is_missing(tmp_path, arguments, tools, message):
    result = build(tmp_path, *arguments, tools=tools)
    assert result.returncode == 1 and message in result.stderr
