# What the tests and linters need besides (Linux).
channels:
  - conda-forge
dependencies:
  - firefox=157
  - geckodriver=0.37.1
  - shellcheck=0.11.0
  - biome=2.4.10
  - nodejs=26.10.0
  - python=3.14.8
