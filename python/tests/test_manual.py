"""Runs the Python of the manual: each page's sessions as doctests, and its tests under pytest."""

import doctest
import re
import shutil
import sys

import pytest
from conftest import REPOSITORY, run

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(language):
    found = {it: re.findall(f"(?s)```{language}\n(.*?)```", it.read_text("utf-8")) for it in PAGES}
    return [pytest.param("\n".join(texts), id=page.name) for page, texts in found.items() if texts]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch, saxpy_path, libfoo, faulty_trace):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KERNARG_URL", raising=False)
    shutil.copy(saxpy_path, "saxpy.co")
    shutil.copy(faulty_trace[0], "kernarg.trace")
    shutil.copy(libfoo[0], "libfoo.so")
    for folder, library in zip(("old", "new"), libfoo):
        (tmp_path / folder).mkdir()
        shutil.copy(library, f"{folder}/libfoo.so")


def test_there_are_examples():
    assert blocks("pycon")
    assert blocks("python")


@pytest.mark.parametrize("text", blocks("pycon"))
def test_sessions(text):
    session = doctest.DocTestParser().get_doctest(text.replace("…", "..."), {}, "manual", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed == 0


@pytest.mark.parametrize("text", blocks("python"))
def test_tests(text, tmp_path):
    (tmp_path / "test_example.py").write_text(text)
    done = run(sys.executable, "-m", "pytest", "test_example.py")
    assert done.returncode == 0, done.stdout
