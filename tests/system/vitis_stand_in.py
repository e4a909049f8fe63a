"""Stands in for `v++`. It compiles a kernel as C++, and reports in the words of Vitis's public
logs. VITIS_FAULT names a way for the report to be bad. It says nothing of what Vitis would do."""

import argparse
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

VECTOR = """namespace hls { template <class T, int N> struct alignas(N * sizeof(T)) vector {
    T values[N];
    T &operator[](unsigned long at) { return values[at]; }
    const T &operator[](unsigned long at) const { return values[at]; }
}; }"""


def compile_kernel(options, fault):
    folder = Path(options.temp_dir, options.kernel)
    folder.mkdir(parents=True)
    (folder / "hls_vector.h").write_text(VECTOR)
    compiler = ["g++", "-std=c++14", "-D__SYNTHESIS__", f"-I{folder}", *options.inputs]
    if os.environ.get("VITIS_COMPILES"):
        subprocess.run([*compiler, "-fsyntax-only", "-Werror"], check=True)
    text = subprocess.check_output([*compiler, "-E", "-P"], text=True)
    first_port = re.search(rf"void {options.kernel}\((?:const )?(\w+)[^;{{]*{{", text)[1]
    bits = 32 if fault == "narrow" else 64 if first_port == "Cell" else 512

    loops = re.findall(r"(\S+)\n\s*for [^\n]*\n\s*#pragma HLS PIPELINE", text)
    assert all(loop.endswith(":") for loop in loops), "a pipelined loop has no label"
    log = [f"INFO: [HLS 200-1470] Pipelining result : Target II = 1, Final II = "
           f"{16 if fault == 'slow' and 'multiply' in loop else 1}, Depth = 9, loop '{loop[:-1]}'"
           for loop in loops if not (fault == "unpipelined" and "multiply" in loop)]
    log += ["INFO: [HLS 200-1470] Pipelining result : Target II = NA, Final II = 3, Depth = 4, "
            "loop 'Loop 1'"]
    log += [f"INFO: [HLS 214-115] Multiple burst {way} of variable length and bit width {bits} in "
            "loop 'x'(x.c:1:1) has been inferred on bundle 'gmem0'."
            for way in ("reads", "writes") if fault != way]
    if fault != "silent":
        (folder / "vitis_hls.log").write_text("\n".join(log))
    with zipfile.ZipFile(options.output, "w") as xo:
        xo.writestr(f"{options.kernel}/kernel.xml", f"""<root><kernel><ports>
            <port name="M_AXI_GMEM0" mode="master" dataWidth="{bits}"/>
            <port name="S_AXI_CONTROL" mode="slave" dataWidth="32"/></ports></kernel></root>""")


def main():
    print("v++", *sys.argv[1:])
    parser = argparse.ArgumentParser()
    for flag in "compile", "link", "package", "save-temps":
        parser.add_argument(f"--{flag}", action="store_true")
    for option in "platform kernel kernel_frequency hls.pre_tcl temp_dir config output".split():
        parser.add_argument(f"--{option}")
    parser.add_argument("--target", choices=["hw", "hw_emu"], required=True)
    parser.add_argument("inputs", nargs="+")
    options = parser.parse_args()
    assert all(Path(name).exists() for name in options.inputs)
    if options.compile:
        compile_kernel(options, os.environ.get("VITIS_FAULT"))
    else:
        Path(options.output).touch()


if __name__ == "__main__":
    main()
