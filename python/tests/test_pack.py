"""Packed bytes against Python's `struct`, which lays out and rounds as the C compiler does."""

import ctypes
import math
import struct
from types import SimpleNamespace
from typing import NamedTuple

import numpy
import pytest
from conftest import NAMES, run

import kernarg

ONE = {"grid": 1, "group": 1}
X, Y = 0x7F00_0000_1000, 0x7F00_0000_2000
SAXPY = struct.pack("fPPI", 2.5, X, Y, 1000)
SCALARS = """
typedef float pair __attribute__((ext_vector_type(2)));
KERNEL k(signed char i8, unsigned short u16, int i32, unsigned long u64, _Float16 f16,
         float f32, double f64, bool flag, pair two) {}
"""
ZEROS = dict(i8=0, u16=0, i32=0, u64=0, f16=0, f32=0, f64=0, flag=False, two=(0, 0))


@pytest.fixture
def scalars(build):
    return kernarg.open(build(SCALARS, "-g")).kernel()


def test_by_place_and_by_name(saxpy, untyped_saxpy):
    tensor = SimpleNamespace(data_ptr=lambda: X)
    array = SimpleNamespace(__cuda_array_interface__={"data": (Y, False)})
    for packed in (
        saxpy.pack(2.5, X, Y, 1000, **ONE),
        saxpy.pack(n=1000, y=array, x=tensor, a=2.5, **ONE),
        saxpy.pack(numpy.float32(2.5), numpy.uint64(X), n=numpy.int64(1000), y=Y, **ONE),
        saxpy.pack(ctypes.c_float(2.5), ctypes.c_void_p(X), Y, ctypes.c_uint(1000), **ONE),
        untyped_saxpy.pack(2.5, tensor, arg3=1000, arg2=array, **ONE),
        untyped_saxpy.pack(a=2.5, x=X, y=Y, n=1000, host=saxpy.structure, **ONE),
    ):
        assert (packed[:28], len(packed)) == (SAXPY, saxpy.kernarg_size)
    assert saxpy.pack(2, None, 0, True, **ONE)[:28] == struct.pack("fPPI", 2, 0, 0, 1)


def test_the_implicit_block_follows_the_grid(saxpy):
    # LLVM's v5 block: three counts of whole groups, three sizes, three remainders.
    block = saxpy.pack(0, 0, 0, 0, grid=(1000, 6), group=[256, 2])[32:]
    assert struct.unpack_from("3I3H3H", block) == (3, 3, 1, 256, 2, 1, 232, 0, 0)
    block = saxpy.pack(0, 0, 0, 0, blocks=numpy.int64(4), group=256)[32:]
    assert struct.unpack_from("3I3H3H", block) == (4, 1, 1, 256, 1, 1, 0, 0, 0)


@pytest.mark.parametrize(
    "values",
    [
        (-128, 65535, -(2**31), 2**64 - 1, 65504.0, 0.1, 0.1, True),
        (127, 0, 2**31 - 1, 0, -math.inf, 1 + 2**-24, 5e-324, False),
        (0, 0, 0, 0, 1 + 2**-11, 1 + 3 * 2**-24, -0.0, False),
    ],
)
def test_the_ends_of_each_type_and_ties(scalars, values):
    expected = struct.pack("bHiLefd?7x2f", *values, 1, -2.5)
    assert scalars.pack(*values, (1, -2.5), **ONE)[: len(expected)] == expected


@pytest.mark.parametrize(
    "value",
    [
        {"i8": 128},
        {"i8": -129},
        {"u16": -1},
        {"u16": numpy.int32(65536)},
        {"i32": 2**31},
        {"i32": 2.0},
        {"i32": numpy.float32(2)},
        {"i32": "2"},
        {"i32": None},
        {"u64": 2**64},
        {"u64": 10**5000},
        {"f16": 65520.0},
        {"f32": 1e39},
        {"f64": 10**400},
        {"f64": SimpleNamespace(data_ptr=lambda: X)},
        {"flag": 2},
        {"two": (1, 2, 3)},
        {"two": 1.0},
        {"i33": 1},
    ],
    ids=lambda value: next(iter(value)),
)
def test_a_value_that_does_not_fit_raises(scalars, value):
    with pytest.raises(kernarg.ArgumentError, match=f"^{next(iter(value))}: "):
        scalars.pack(**ZEROS | value, **ONE)


@pytest.mark.parametrize(
    ("args", "options", "words"),
    [
        ((1.0, 0, 0), ONE, "4"),
        ((1.0, 0), {"n": 1, **ONE}, "no value is given for y"),
        ((1.0, 0, 0, 1), {"n": 1, **ONE}, "twice"),
        ((1.0, -1, 0, 1), ONE, "^x: "),
        ((1.0, 1.0, 0, 1), ONE, "pointer"),
        ((b"12345", 0, 0, 1), ONE, "5"),
        ((1.0, numpy.ones(1, "f4"), 0, 1), ONE, "no device address"),
        ((1.0, 0, 0, 1), {"grid": 2**32, "group": 1}, "grid"),
        ((1.0, 0, 0, 1), {"grid": 1, "group": 2048}, "2048"),
        ((1.0, 0, 0, 1), {"group": 1}, "grid="),
        ((1.0, 0, 0, 1), {"dynamic_lds": -1, **ONE}, "dynamic_lds"),
    ],
)
def test_refusals(saxpy, args, options, words):
    with pytest.raises(kernarg.ArgumentError, match=words):
        saxpy.pack(*args, **options)


def test_an_untyped_argument_takes_nothing_larger_or_unclear(untyped_saxpy, build):
    for n in (2**32, -(2**31) - 1, numpy.float16(1), ctypes.c_double(1)):
        with pytest.raises(kernarg.ArgumentError, match=r"^arg3: "):
            untyped_saxpy.pack(1.0, 0, 0, n, **ONE)
    half = kernarg.open(build("KERNEL k(_Float16 h) {}")).kernel()
    assert half.pack(numpy.float16(1.5), **ONE)[:2] == struct.pack("e", 1.5)
    with pytest.raises(kernarg.ArgumentError, match="either 16-bit float"):
        half.pack(1.5, **ONE)


class Shape(NamedTuple):
    strides: list
    rows: int


def test_structs_by_member(build):
    scale = kernarg.open(build("named.hip", "-g")).kernel("scale")
    expected = struct.pack("bP3iB3xfP", 7, X, 4, 1, 2, 5 | 0b11110 << 3, 0.5, Y)
    shape = Shape([1, 2], 4)
    p = {"flag": 7, "in": X, "shape": shape, "mode": 5, "shift": -2, "scale": 0.5, "out": Y}
    dotted = {f"p.{name}": value for name, value in p.items()}
    rest = {"offset": 0, "negates": False, **ONE}
    whole = scale.structure.from_buffer_copy(expected.ljust(scale.kernarg_size)).p
    record = numpy.frombuffer(expected, scale.dtype["p"])[0]
    for given in ({"p": p}, dotted, {"p": expected}, {"p": whole}, {"p": record}):
        assert scale.pack(**given, **rest).startswith(expected)
    with pytest.raises(kernarg.ArgumentError, match=r"^p\.mode: "):
        scale.pack(p | {"mode": 8}, **rest)


def test_decode(saxpy, build):
    data = struct.pack("fPPI4x3I3H", -math.inf, X, 0, 1000, 4, 1, 1, 256, 1, 1).ljust(288, b"\0")
    dump = run("od", "-Ax", "-tx1", "-v", input=data.decode("latin-1"), encoding="latin-1").stdout
    for given in (data, dump, saxpy.structure.from_buffer_copy(data)):
        values = saxpy.decode(given)
        assert [values[name] for name in ("a", "x", "y", "arg3")] == [-math.inf, X, 0, 1000]
        assert values["hidden_group_size_x"] == 256
    assert saxpy.decode(data, grid=2048, group=256).findings[0].severity != "note"
    assert saxpy.decode(data[:8])["x"] is None
    with pytest.raises(KeyError, match="a, arg0, x"):
        values["z"]
    kernel = kernarg.open(build("KERNEL k(int grid) {}", NAMES)).kernel()
    assert kernel.pack(arg0=7, **ONE)[:4] == struct.pack("i", 7)
