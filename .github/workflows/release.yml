name: Build a release

on:
  push:
    tags: [v*]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Its glibc is the oldest that the archive and the wheel run on.
    container: buildpack-deps:bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/package/*
      - run: mkdir shared && tar -xzf target/package/*-linux-gnu.tar.gz -C shared --strip-components 1
      - uses: actions/upload-artifact@v4
        with:
          name: page-and-licences
          path: |
            shared/share/kernarg/site
            shared/share/doc/kernarg/THIRD-PARTY.txt

  others:
    needs: linux
    strategy:
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v4
        with:
          name: page-and-licences
          path: ${{ runner.temp }}/shared
      - run: cp -r "$RUNNER_TEMP"/shared/{kernarg/site,doc/kernarg/THIRD-PARTY.txt} python/kernarg
      - run: rustup default 1.96.0
      - run: pip install maturin==1.12.6 && maturin build --locked --release --strip --out wheels
      - run: pip install wheels/*.whl && kernarg show assets/samples/rms_norm.v5.co
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: wheels/*
