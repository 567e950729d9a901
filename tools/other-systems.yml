# Rust's libraries for macOS and Windows, to see that the command and the module compile for those.
channels:
  - conda-forge
dependencies:
  - rust-std-aarch64-apple-darwin=1.96.0
  - rust-std-x86_64-pc-windows-msvc=1.96.0
