"""docs/errors.md explains the codes of core/base/codes.def, and the source uses every one."""

import re

import pytest

from conftest import ROOT

ROWS = re.findall(r'(?m)^(\w+)\((\w+), "(\w+)"', (ROOT / "core/base/codes.def").read_text())
HEADINGS = {"ERROR": "Errors", "WARNING": "Warnings", "WAITING": "Why a job waits"}


def codes_under(heading):
    page = (ROOT / "docs/errors.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"(?m)^\| (`[^|]*) \|", section)
    return re.findall(r"`(\w+)`", " ".join(first_cells))


@pytest.mark.parametrize("macro", HEADINGS)
def test_the_page_explains_each_code_once(macro):
    listed = {code for its_macro, _, code in ROWS if its_macro == macro}
    assert listed
    assert sorted(codes_under(HEADINGS[macro])) == sorted(listed)


def test_the_source_uses_every_constant():
    words = {word for folder in ("cli", "core", "mpi", "server", "worker")
             for path in (ROOT / folder).rglob("*.[ch]")
             for word in re.findall(r"\w+", path.read_text())}
    assert not {constant for _, constant, _ in ROWS} - words
