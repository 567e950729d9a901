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
  - numpy=2.5.5
  - actionlint=1.7.12
  - cargo-deny=0.19.0
  - cargo-machete=0.9.1
  - jq=1.8.2
  - groff=1.23.0
  - zsh=5.9
  - fish=4.6.0
