# An older HIP runtime, whose logs the tests read (Linux).
channels:
  - conda-forge
dependencies:
  - hip-runtime-amd=6.1.0
