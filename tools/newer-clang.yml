# A second compiler, to show that a change of compiler alone is no breaking change (Linux).
channels:
  - conda-forge
dependencies:
  - clang=22.1.5
  - lld=22.1.*
