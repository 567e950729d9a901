# shellcheck shell=bash
# The files that the manual names, but for those that stage.rs compiles.
ln -s "$REPOSITORY/assets" assets
cp "$REPOSITORY"/tests/kernels/manual/* .
cp "$REPOSITORY/assets/samples/src/blur.cl" kernels.cl
echo 'define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %flag)' > kernel.ll
echo 'struct Args { float *out; int n; };' > launcher.h
echo 'struct KernelArgs { float *out; int n; }; void start(KernelArgs args) {}' > launcher.cpp
cc -g -c launcher.cpp
echo 'void send(KernelArgs args) { launch(&args, sizeof args); }' >> launcher.cpp

mkdir -p old build llvm/test/CodeGen/AMDGPU .triton/cache .config/fish/completions
cp libfoo.so old
cp new/libfoo.so build
cp kernel.hsaco .triton/cache
{ head -c 4096 /dev/zero; cat saxpy.co; head -c 8192 /dev/zero; } > libbar.so
python3 -m zipfile -c foo.whl libfoo.so saxpy.co

head -c 4000 /dev/zero | tee x.bin > y.bin
python3 -c 'import numpy as np; x = np.arange(1000, dtype="f4"); np.save("x", x); np.save("expected", 2.5 * x)'
values=(--grid 1000 --group 256 --arg f32:2.5 --arg ptr:0x7f0000001000 --arg ptr:0x7f0000002000 --arg u32:1000)
kernarg pack saxpy.co "${values[@]}" -o segment.bin
# What a launcher written for v4 sends: the arguments, and zeros.
head -c 28 segment.bin > sent.bin
truncate --reference segment.bin sent.bin
gdb -batch -ex 'starti' -ex "restore segment.bin binary \$sp" -ex "x/36gx \$sp" /bin/true | grep '^0x.*:' > rocgdb.txt
AMD_LOG_LEVEL=5 ./app 2> hip.log
kernarg trace -- ./app || [ -s kernarg.trace ]

kernarg show libfoo.so --format json > abi.json
llvm-readelf --notes saxpy.v4.co > llvm/test/CodeGen/AMDGPU/saxpy.ll
git init --quiet
git add abi.json llvm
git -c user.name=test -c user.email=test@invalid commit --quiet --no-gpg-sign --message base
git remote add origin .
llvm-readelf --notes saxpy.co > llvm/test/CodeGen/AMDGPU/saxpy.ll
