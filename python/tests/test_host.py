"""Live types against kernels. Each right one mirrors the kernel's C declaration."""

import ctypes
import struct
from ctypes import POINTER, c_bool, c_char, c_double, c_float, c_int, c_int64, c_uint, c_void_p

import numpy
import pytest
from conftest import NAMES, REPOSITORY

import kernarg


def structure(*fields, base=ctypes.Structure, **attributes):
    return type("Args", (base,), {**attributes, "_fields_": fields})


def saxpy_struct(a=c_float, x=c_void_p, n=c_uint, **attributes):
    return structure(("a", a), ("x", x), ("y", c_void_p), ("n", n), **attributes)


def saxpy_dtype(a="f4", align=True):
    return numpy.dtype([("a", a), ("x", "u8"), ("y", "u8"), ("n", "u4")], align=align)


PACKED = {"_pack_": 1, "_layout_": "ms"}
HEAD = structure(("a", c_float), ("x", c_void_p))
RIGHT = [
    saxpy_struct(),
    saxpy_struct()(),
    saxpy_struct(x=POINTER(c_float), n=c_int),
    structure(("y", c_void_p), ("n", c_uint), base=HEAD),
    structure(
        ("a", c_float),
        ("_", c_int),
        ("x", c_void_p),
        ("y", c_void_p),
        ("n", c_uint),
        ("_", c_int),
        **PACKED,
    ),
    saxpy_dtype(),
    numpy.dtype(
        {"names": list("nyxa"), "formats": ["u4", "u8", "u8", "f4"], "offsets": [24, 16, 8, 0]}
    ),
    struct.Struct("fPPI"),
    struct.Struct("<f 4x 2Q I"),
    "void saxpy(float a, const float *x, float *y, unsigned n)",
]
WRONG = [
    (saxpy_struct(a=c_int), 0),
    (saxpy_struct(a=c_double), 0),
    (saxpy_struct(x=c_int), 4),
    (saxpy_struct(n=c_float), 24),
    (saxpy_struct(**PACKED), 4),
    (HEAD, 16),
    (saxpy_dtype(a="i4"), 0),
    (saxpy_dtype(align=False), 4),
    (struct.Struct("<fQQI"), 4),
    (struct.Struct("iPPI"), 0),
    (struct.Struct("fPP4x"), 24),
    ("void saxpy(double a, const float *x, float *y, unsigned n)", 0),
]


@pytest.mark.parametrize("host", RIGHT)
def test_right_host_code_passes(saxpy, host):
    saxpy.assert_matches(host)
    assert {finding.severity for finding in saxpy.check(host)} <= {"note"}


@pytest.mark.parametrize(("host", "offset"), WRONG)
def test_wrong_host_code_fails_with_both_diagrams(saxpy, host, offset):
    findings = saxpy.check(host)
    assert [(it.code, it.offset) for it in findings.errors] == [("host-mismatch", offset)]
    assert findings._repr_html_().count("xmlns=") == 2
    with pytest.raises(AssertionError, match=r"(?s)Host code, as x86-64 lays out.*Kernel saxpy"):
        saxpy.assert_matches(host)


def test_a_member_too_many_fails_unless_allowed(build):
    kernel = kernarg.open(build("KERNEL k(int *out) { *out = 1; }", NAMES)).kernel()
    host = structure(("out", c_void_p), ("stride", c_int))
    with pytest.raises(kernarg.HostMismatch, match="host-unread"):
        kernel.assert_matches(host)
    kernel.assert_matches(host, allow="host-unread")
    with pytest.raises(kernarg.InputError, match="unred"):
        kernel.check(host, allow=["host-unred"])


def test_hsa_needs_room_for_the_implicit_block(saxpy):
    findings = saxpy.check(kernarg.Host(saxpy_struct(), runtime="hsa"))
    assert [finding.code for finding in findings.warnings] == ["host-too-small"]
    saxpy.assert_matches(kernarg.Host(saxpy.structure, runtime="hsa"))


def test_what_went_unchecked_is_counted(saxpy, untyped_saxpy):
    assert saxpy.check(saxpy_struct()).untyped_arguments == 0
    assert untyped_saxpy.check(saxpy_struct(a=c_int)).untyped_arguments >= 2


def params(shape=None, bits=(3, 5)):
    shape = shape or [("rows", c_int), ("strides", c_int * 2)]
    inner = structure(
        ("flag", c_char),
        ("in", POINTER(c_float)),
        ("shape", structure(*shape)),
        ("mode", c_uint, bits[0]),
        ("shift", c_int, bits[1]),
        ("either", structure(("bits", c_uint), ("scale", c_float), base=ctypes.Union)),
        ("out", c_void_p),
    )
    return structure(("p", inner), ("offset", c_double), ("negates", c_bool))


def test_nested_structs_unions_and_bit_fields(build):
    scale = kernarg.open(build("named.hip", "-g")).kernel("scale")
    scale.assert_matches(params())
    for wrong in (
        params(shape=[("rows", c_float), ("strides", c_int * 2)]),
        params(shape=[("rows", c_int), ("strides", c_int64 * 2)]),
        params(shape=[("strides", c_int * 2), ("rows", c_int)]),
    ):
        assert scale.check(wrong).errors


def test_files_and_their_options(saxpy, tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/real.h").write_text("typedef REAL real;")
    source = tmp_path / "launcher.h"
    source.write_text(
        "#include <real.h>\nstruct B { int b; };\nstruct A { real a; float *x, *y; unsigned n; };"
    )
    options = {"include": [tmp_path / "include"], "host_type": "A", "runtime": "hip"}
    for path in (source, str(source)):
        saxpy.assert_matches(kernarg.Host(path, define=["REAL=float"], **options))
        assert saxpy.check(kernarg.Host(path, define=["REAL=int"], **options)).errors
    with pytest.raises(kernarg.InputError, match=r"missing\.h"):
        saxpy.check(tmp_path / "missing.h")


@pytest.mark.parametrize(
    ("host", "words"),
    [
        (structure(("a", c_float), base=ctypes.BigEndianStructure), "big-endian"),
        (structure(("a", c_float.__ctype_be__)), "big-endian"),
        (numpy.dtype([("a", ">f4")]), "big-endian"),
        (struct.Struct("!fQQI"), "big-endian"),
        (struct.Struct("900000000B"), "more than"),
        (numpy.dtype("f4"), "no host code"),
        (42, "no host code"),
        ("void saxpy(widget a)", "widget"),
    ],
)
def test_refusals(saxpy, host, words):
    with pytest.raises(kernarg.InputError, match=words):
        saxpy.check(host)


def test_a_kernels_own_types_have_its_offsets_and_pass(build):
    sources = [build("named.hip", "-g"), build("debug/structs.hip", "-g"), build("compute.hip")]
    sources += (REPOSITORY / "assets/samples").glob("*.co")
    for kernel in (kernel for source in sources for kernel in kernarg.open(source)):
        assert ctypes.sizeof(kernel.structure) == kernel.dtype.itemsize == kernel.kernarg_size
        offsets = {field[1] for field in kernel.dtype.fields.values()}
        assert offsets >= {arg.offset for arg in kernel.args if arg.size}
        kernel.assert_matches(kernel.structure)
        kernel.assert_matches(kernel.dtype)
