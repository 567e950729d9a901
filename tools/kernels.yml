# What the launcher's tests compile kernels with, and AMD's HIP runtime to compare against (Linux).
channels:
  - conda-forge
dependencies:
  - clang=19.1.7
  - lld=19.1.7
  - llvm-tools=19.1.7
  - rocm-device-libs=6.4.3
  - hip-runtime-amd=6.3.3
  - rocr-runtime=6.3.3
