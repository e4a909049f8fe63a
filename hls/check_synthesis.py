"""Holds what Vitis made of a kernel to what its source asks for, before hours go into routing it.

usage: check_synthesis.py SOURCE FOLDER XO PORT_BITS

FOLDER has the logs of `v++ --compile`, and XO is its result. Exits with 1 if the kernel would be
slower than its modelled cycles say, or if the reports do not show that it would not.
"""

from __future__ import annotations

import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

PORT = "m_axi_gmem0"
LABELLED_LOOP = re.compile(r"^(\w+):\n\s*for ", re.M)
PIPELINE = re.compile(r"Pipelining result : Target II = (\w+), Final II = (\d+),.* loop '(.+)'")
BURST = re.compile(r"burst (read|write)s? of .*bit width (\d+)", re.I)


def labelled_loops(source: Path) -> set[str]:
    """Those of the file and of the project's headers that it includes."""
    text = source.read_text()
    headers = re.findall(r'^#include "(.+)"', text, re.M)
    return set(LABELLED_LOOP.findall(text)).union(
        *(labelled_loops(source.parent / header) for header in headers))


def interval_faults(loops: set[str], log: str) -> Iterator[str]:
    results = sorted(set(PIPELINE.findall(log)))
    for target, final, name in results:
        if target.isdigit() and int(final) > int(target):
            yield f"the loop {name} has an interval of {final}, not {target}"
    for loop in sorted(loops):
        # Vitis joins the names of the loops that it flattens.
        if not any(re.search(rf"(^|_){loop}$", name) for _, _, name in results):
            yield f"the logs do not say that the loop {loop} was pipelined"


def burst_faults(bits: int, log: str) -> Iterator[str]:
    bursts = {(way.lower(), int(width)) for way, width in BURST.findall(log)}
    for way in "read", "write":
        if (way, bits) not in bursts:
            yield f"the logs show no burst {way}s of {bits} bits"


def port_faults(bits: int, xo: Path) -> Iterator[str]:
    with zipfile.ZipFile(xo) as archive:
        kernels = [ElementTree.fromstring(archive.read(name)) for name in archive.namelist()
                   if Path(name).name == "kernel.xml"]
    ports = {port.attrib["name"].lower(): int(port.attrib["dataWidth"])
             for kernel in kernels for port in kernel.iterfind(".//port[@mode='master']")}
    if ports != {PORT: bits}:
        found = ", ".join(f"{name} of {width} bits" for name, width in ports.items()) or "none"
        yield f"it should have one port, {PORT} of {bits} bits, and has {found}"


def main() -> int:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    source, folder, xo = map(Path, sys.argv[1:4])
    bits = int(sys.argv[4])
    log = "\n".join(path.read_text(errors="replace") for path in folder.rglob("*.log"))
    loops = labelled_loops(source)
    faults = [*interval_faults(loops, log), *burst_faults(bits, log), *port_faults(bits, xo)]
    for fault in faults:
        print(f"{source.stem}: {fault}", file=sys.stderr)
    if not faults:
        print(f"{source.stem}: {len(loops)} loops meet their intervals; the port has {bits} bits")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
