"""Includes run one way between folders, so that each can be understood from those below it."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

from conftest import ROOT

LAYERS = [{"hls"}, {"accel"}, {"core"}, {"library"}, {"server", "worker", "cli", "mpi"}]


def included_folders():
    includes = defaultdict(set)
    for top in set.union(*LAYERS):
        for source in (ROOT / top).rglob("*"):
            if source.suffix not in {".c", ".h", ".cpp", ".cu", ".cl"}:
                continue
            folder = source.parent.relative_to(ROOT)
            for header in re.findall(r'(?m)^#\s*include "(.+)"', source.read_text()):
                if (ROOT / header).exists() and Path(header).parent != folder:
                    includes[folder].add(Path(header).parent)
    return includes


def test_no_folders_include_each_other_in_a_circle():
    order = list(TopologicalSorter(included_folders()).static_order())  # or names the circle
    assert order.index(Path("accel")) < order.index(Path("core/job")) < order.index(Path("server"))


def test_includes_run_down_the_layers():
    level = {top: index for index, layer in enumerate(LAYERS) for top in layer}
    for folder, included in included_folders().items():
        for other in included:
            assert other.parts[0] == folder.parts[0] or (
                level[other.parts[0]] < level[folder.parts[0]]), f"{folder} includes {other}"
