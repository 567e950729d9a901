"""Kernels built with LLVM 19, and what its own tools say of them. Run under `./dev emulate`."""

import functools
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

import kernarg

REPOSITORY = Path(__file__).parents[2]
ROCM = Path(os.environ["KERNARG_ROCM"])
NAMES = "-fhip-kernel-arg-name"
HIP = [
    "--cuda-device-only",
    "--no-gpu-bundle-output",
    "-nogpuinc",
    "-fno-offload-uniform-block",
    "-c",
]


def run(*words, **options):
    return subprocess.run([*map(str, words)], capture_output=True, text=True, **options)


def notes(path):
    """Each argument's offset, size and kind, by llvm-readelf."""
    text = run(ROCM / "bin/llvm-readelf", "--notes", path, check=True).stdout
    words = re.findall(r"\.(?:offset|size|value_kind): +(\w+)", text)
    return [(int(a), int(b), c) for a, b, c in zip(words[::3], words[1::3], words[2::3])]


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compiles a file of tests/kernels, or HIP text."""

    @functools.cache
    def compile_once(source, *flags, target="gfx942"):
        folder = tmp_path_factory.mktemp("kernel")
        path = REPOSITORY / "tests/kernels" / source if "(" not in source else folder / "k.hip"
        if not path.exists():
            path.write_text(f'#include "{REPOSITORY}/tests/kernels/prelude.h"\n{source}')
        hip = [*HIP, f"--offload-arch={target}"]
        opencl = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}"]
        libraries = f"--rocm-device-lib-path={ROCM}/lib/amdgcn/bitcode"
        own = [*(opencl if path.suffix == ".cl" else hip), *flags]
        done = run(ROCM / "bin/clang", "-O2", libraries, *own, path, "-o", folder / "k.co")
        assert done.returncode == 0, done.stderr
        return folder / "k.co"

    return compile_once


@pytest.fixture(scope="session")
def saxpy_path(build):
    return build("manual/saxpy.hip", NAMES, "-g")


@pytest.fixture
def saxpy(saxpy_path):
    return kernarg.open(saxpy_path).kernel()


@pytest.fixture
def untyped_saxpy(build):
    return kernarg.open(build("manual/saxpy.hip")).kernel()


@pytest.fixture(scope="session")
def libfoo(build, tmp_path_factory):
    """Two builds, each an archive with code for two targets."""
    paths = [tmp_path_factory.mktemp("library") / "libfoo.so" for _ in range(2)]
    for path, flag in zip(paths, ("-DOLD", "-DNEW")):
        with zipfile.ZipFile(path, "w") as archive:
            for target in ("gfx90a", "gfx942"):
                archive.write(build("manual/libfoo.hip", NAMES, flag, target=target), target)
    return paths


@pytest.fixture(scope="session")
def faulty_trace(saxpy_path, tmp_path_factory):
    """A trace of a Python program whose second launch has a stray pointer, and the finished run."""
    path = tmp_path_factory.mktemp("trace") / "kernarg.trace"
    program = f"""
import kernarg, numpy
saxpy = kernarg.open({str(saxpy_path)!r}).kernel()
x = numpy.ones(1000, "f4")
saxpy.launch(2.5, x, x.copy(), 1000, grid=1000, group=250)
saxpy.launch(2.5, 0x7000_0000_0000, x, 1000, grid=1000, group=250)
"""
    return path, run("kernarg", "trace", "-o", path, "--", "python", "-c", program)
