# AMD's HSA runtime, for `./dev emulate` (Linux).
channels:
  - conda-forge
dependencies:
  - rocr-runtime=6.3.3
