# An assembler and a disassembler that know gfx1250 (Linux). They cannot share a prefix with
# newer-clang.yml, whose clang is of another patch release.
channels:
  - conda-forge
dependencies:
  - llvm-tools=22.1.2
