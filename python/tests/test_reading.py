import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import REPOSITORY, notes, run

import kernarg

LIBRARY = REPOSITORY / "assets/samples/library.hipfb"


def fields(kernel):
    return [(arg.offset, arg.size, arg.value_kind) for arg in kernel.args]


def test_arguments_are_llvms(saxpy, saxpy_path):
    assert fields(saxpy) == notes(saxpy_path)
    assert [arg.name for arg in saxpy.args[:4]] == ["a", "x", "y", "n"]
    assert saxpy.gaps[0] == kernarg.Gap(4, 4, "padding")
    assert sum(part.size for part in saxpy.args + saxpy.gaps) == saxpy.kernarg_size
    assert (saxpy.target, saxpy.version, saxpy.kernarg_align) == ("gfx942", 5, 8)


def test_every_kind_of_input_opens(saxpy, saxpy_path, tmp_path):
    data = saxpy_path.read_bytes()
    shutil.copy(saxpy_path, tmp_path)
    saved = run("kernarg", "show", saxpy_path, "--format=json").stdout
    sources = [str(saxpy_path), data, bytearray(data), memoryview(data), tmp_path, saved]
    for source in [*sources, saxpy.link(), saxpy_path.as_uri()]:
        library = kernarg.open(source)
        assert [fields(it) for it in library] == [fields(library.kernel())] == [notes(saxpy_path)]


@pytest.mark.parametrize("name", [None, "a"])
def test_a_loop_gives_the_commands_json(name):
    selection = ["-k", name] if name else []
    shown = run("kernarg", "show", LIBRARY, "--format=json", "--loads", *selection).stdout
    objects = json.loads(shown)["code_objects"]
    expected = [(it["index"], it["target"], kernel) for it in objects for kernel in it["kernels"]]
    kernels = list(kernarg.open(LIBRARY).kernels(name))
    assert len(kernels) > 2
    # Backwards, and after the read has ended.
    assert [(it.object, it.target, it.as_dict()) for it in reversed(kernels)] == expected[::-1]


def test_errors_are_the_commands(libfoo, tmp_path):
    (tmp_path / "empty").touch()
    for path, name in [(libfoo[0], "scan"), (libfoo[0], "scam"), ("no", "k"), (tmp_path, "k")]:
        with pytest.raises(kernarg.InputError) as raised:
            kernarg.open(path).kernel(name)
        assert f"error: {raised.value}\n" == run("kernarg", "link", path, "-k", name).stderr
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    with pytest.raises(kernarg.Error, match="nearest"):
        next(kernarg.open(libfoo[0]).kernels("scam"))


def test_damage_is_never_silent(saxpy_path, tmp_path):
    shutil.copy(saxpy_path, tmp_path)
    (tmp_path / "cut.co").write_bytes(saxpy_path.read_bytes()[:600])
    library = kernarg.open(tmp_path)
    with pytest.warns(kernarg.KernargWarning, match="cut.co") as told:
        assert [kernel.name for kernel in library.kernels()] == ["saxpy"]
    assert told[0].filename == __file__
    assert [finding.code for finding in library.check().errors] == ["unreadable"]
    with pytest.raises(kernarg.InputError), pytest.warns(kernarg.KernargWarning):
        kernarg.diff(saxpy_path, library)


def test_a_loop_reads_only_a_little_ahead(saxpy_path, tmp_path):
    for number in range(500):
        os.link(saxpy_path, tmp_path / f"{number:03}.co")
    kernels = kernarg.open(tmp_path).kernels()
    next(kernels)
    (tmp_path / "499.co").unlink()
    with pytest.warns(kernarg.KernargWarning, match="499.co"):
        assert sum(1 for _ in kernels) == 498


def test_other_threads_run_during_a_read(saxpy_path, tmp_path):
    # Nothing is written to the pipe unless a Python thread runs while it is being read.
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Timer(0.2, (tmp_path / "pipe").write_bytes, [saxpy_path.read_bytes()])
    writer.start()
    assert kernarg.open(tmp_path / "pipe").kernel().name == "saxpy"


def describe_all(path):
    return [(kernel.name, fields(kernel)) for kernel in kernarg.open(path).kernels()]


def test_threads_and_forked_children_read_too():
    expected = describe_all(LIBRARY)
    shared = kernarg.open(LIBRARY)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(describe_all, [shared] * 8)) == [expected] * 8
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(describe_all, [LIBRARY]).get(60) == expected


def test_a_dropped_loop_and_no_numpy_do_no_harm():
    program = f"""
import sys, kernarg
sys.modules["numpy"] = None
kernels = kernarg.open({str(LIBRARY)!r}).kernels()
kernel = next(kernels)
kernel.assert_matches(kernel.structure)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_diff(libfoo):
    comparison = kernarg.diff(*libfoo)
    [change] = comparison.changes
    assert comparison.breaking is True
    assert (change.class_, getattr(change, "class")) == ("breaking", "breaking")
    assert (change.kernel, change.targets) == ("scan", ("gfx90a", "gfx942"))
    assert repr(comparison) == run("kernarg", "diff", *libfoo).stdout.rstrip()
    assert "<svg" in comparison._repr_html_()
    same = kernarg.diff(libfoo[0], old_target="gfx90a", new_target="gfx942")
    assert (same.breaking, same.changes, same.unchanged) == (False, [], 3)


def test_links_and_drawings_are_the_commands(saxpy, saxpy_path, monkeypatch):
    monkeypatch.setenv("KERNARG_URL", "https://example.com/k/")
    assert saxpy.link() + "\n" == run("kernarg", "link", saxpy_path).stdout
    assert str(saxpy).split() == run("kernarg", "show", saxpy_path).stdout.split()
    assert saxpy._repr_html_() in run("kernarg", "show", saxpy_path, "--format=html").stdout


def test_a_hostile_name_stays_text(saxpy):
    name = "<script>\x1b[2J'''\n__import__('os')._exit(9)"
    item = saxpy.as_dict() | {"name": name, "symbol": name, "usual_symbol": False}
    item["args"][0] |= {"name": name, "type_name": name}
    document = {"schema": 1, "code_objects": [{"index": 0, "version": 5, "kernels": [item]}]}
    kernel = kernarg.open(json.dumps(document).encode()).kernel()
    findings = kernel.check("struct A { char a; };")
    assert kernel.name == name
    for thing in (kernel, findings, *findings, kernel.decode(bytes(288))):
        assert "<script" not in thing._repr_html_()
        assert "\x1b" not in repr(thing) + str(thing)
    assert kernel.structure.x.offset == 8
