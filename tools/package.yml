# What it takes to build the wheel.
channels:
  - conda-forge
dependencies:
  - maturin=1.12.6
