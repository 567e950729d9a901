# The oldest Python that the package supports.
channels:
  - conda-forge
dependencies:
  - python=3.9
