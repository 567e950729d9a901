"""Launches, on the emulator."""

import os
import signal
import subprocess
import sys

import numpy
import pytest
from conftest import NAMES, ROCM, run

import kernarg


def test_arrays_go_and_come_back(saxpy):
    x = numpy.arange(1000, dtype="f4")
    x.flags.writeable = False
    y = numpy.ones((10, 100), "f4")
    for _ in range(2):
        saxpy.launch(2.5, x, y, n=990, grid=1000, group=256)
    assert y.ravel().tolist() == [1 + 5 * i for i in range(990)] + [1] * 10
    saxpy.launch(1, numpy.empty(0, "f4"), None, 0, grid=1, group=1)


def test_arrays_that_share_memory_share_it_on_the_device(build):
    source = "KERNEL k(volatile int *a, volatile int *b) { a[1] = 5; b[1] = b[0] + 1; }"
    kernel = kernarg.open(build(source)).kernel()
    whole = numpy.zeros(4, "i4")
    kernel.launch(whole, whole[1:3], grid=1, group=1)
    assert whole.tolist() == [0, 5, 6, 0]


def test_arrays_inside_a_struct(build):
    scale = kernarg.open(build("named.hip", "-g")).kernel("scale")
    x, out = numpy.arange(8, dtype="f4"), numpy.zeros(4, "f4")
    p = {"flag": 0, "in": x, "shape": (4, [0, 2]), "mode": 0, "shift": 0, "scale": 3, "out": out}
    scale.launch(p, 0.5, True, blocks=1, group=4)
    assert out.tolist() == (-3 * x[::2] + 0.5).tolist()


def test_a_local_pointer_takes_its_bytes(build, tmp_path):
    (tmp_path / "k.cl").write_text(
        "kernel void k(global int *out, local int *lds) { int i = get_local_id(0); lds[i] = i;"
        "barrier(CLK_LOCAL_MEM_FENCE); out[i] = lds[3 - i]; }"
    )
    out = numpy.zeros(4, "i4")
    kernarg.open(build(str(tmp_path / "k.cl"))).kernel().launch(out, 16, grid=4, group=4)
    assert out.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (numpy.ones(4), "elements are f64"),
        (numpy.ones(4, "i4"), "elements are i32"),
        (numpy.ones(4, ">f4"), "little-endian"),
        (numpy.ones(4, object), "little-endian"),
        (numpy.ones(8, "f4")[::2], "contiguous"),
        (numpy.ones((2, 2), "f4", order="F"), "contiguous"),
    ],
)
def test_an_array_that_the_kernel_would_misread_is_refused(saxpy, x, words):
    with pytest.raises(kernarg.ArgumentError, match=words):
        saxpy.launch(1, x, None, 0, grid=4, group=4)


def test_printf_goes_to_pythons_own_stream(build, capsys):
    kernarg.open(build("manual/hello.hip", NAMES)).kernel().launch(answer=42, grid=2, group=2)
    assert capsys.readouterr().out == "work-item 0 has 42\nwork-item 1 has 42\n"


def test_what_cannot_run_says_why(saxpy, libfoo):
    other = next(kernarg.open(libfoo[0]).kernels("report", target="gfx90a"))
    with pytest.raises(kernarg.DeviceError, match="gfx90a"):
        other.launch(None, grid=1, group=1)
    with pytest.raises(kernarg.DeviceError, match="7"):
        saxpy.launch(1, None, None, 0, grid=1, group=1, device=7)
    with pytest.raises(kernarg.InputError, match="not the code"):
        kernarg.open(saxpy.link()).kernel().launch(1, None, None, 0, grid=1, group=1)


def test_ctrl_c_and_a_timeout_end_a_launch_and_not_the_program(build):
    program = f"""
import kernarg, numpy
linger = kernarg.open({str(build("waiting.hip"))!r}).kernel()
for flag, timeout in [(0, None), (0, 0.5), (1, None)]:
    try:
        linger.launch(numpy.array([flag], "u4"), grid=1, group=1, timeout=timeout)
    except (KeyboardInterrupt, kernarg.DeviceError) as error:
        print(type(error).__name__)
"""
    with subprocess.Popen(
        [sys.executable, "-c", program],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert child.stdout.read(6) == "so far"
            child.send_signal(signal.SIGINT)
            assert child.wait(120) == 0
            lines = child.stdout.read().replace("so far", "").split()
            assert lines == ["KeyboardInterrupt", "DeviceError"]
        finally:
            child.kill()


def test_another_librarys_fault_still_ends_the_program(saxpy_path):
    program = f"""
import ctypes as c, kernarg
path = {str(saxpy_path)!r}
saxpy = kernarg.open(path).kernel()
saxpy.launch(1, None, None, 0, grid=1, group=1)
hip = c.CDLL("{ROCM}/lib/libamdhip64.so")
module, function = c.c_void_p(), c.c_void_p()
assert hip.hipModuleLoad(c.byref(module), path.encode()) == 0
assert hip.hipModuleGetFunction(c.byref(function), module, b"saxpy") == 0
values = [c.c_float(1), c.c_void_p(), c.c_void_p(), c.c_uint(1)]
params = (c.c_void_p * 4)(*map(c.addressof, values))
assert hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, params, None) == 0
hip.hipDeviceSynchronize()
"""
    done = run(sys.executable, "-c", program, timeout=60, cwd=saxpy_path.parent)
    assert done.returncode == -signal.SIGABRT, done.stderr
    assert "Memory access fault" in done.stderr


def test_trace_names_the_fault(faulty_trace):
    path, traced = faulty_trace
    assert traced.returncode == 1
    assert "kernarg.DeviceError" in traced.stderr
    assert "error[memory-fault]" in traced.stderr
    trace = kernarg.open(path)
    good, bad = trace.launches("saxpy")
    assert (good.findings, good.grid, good.group) == ((), (1000, 1, 1), (250, 1, 1))
    assert bad.decode()["x"] == 0x7000_0000_0000
    [fault] = trace.check().errors
    assert (fault.code, fault.offset, fault.launch) == ("memory-fault", 8, bad.launch)


def test_a_traced_program_inherits_nothing_from_python(tmp_path):
    program = ["sh", "-c", 'echo "$LC_CTYPE"; grep SigIgn /proc/self/status | tail -c 8']
    bare = {"PATH": os.environ["PATH"]}
    traced = run("kernarg", "trace", "--", *program, env=bare, cwd=tmp_path)
    assert traced.stdout == run(*program, env=bare).stdout
