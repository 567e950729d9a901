#!/usr/bin/env bash
# Installs Kernarg in each documented way, outside the checkout, and has each copy draw a kernel.
# usage: installs.sh PLAIN_PATH OLD_PYTHON, where the PATH has Cargo but none of the tools of ./dev
set -euo pipefail

plain_path=$1 old_python=$2 root=$PWD
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONDONTWRITEBYTECODE=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

say() { printf 'installs: %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

# Each optimised build would take up to ten minutes. The archive's command is built already, and is optimised.
unoptimised() {
  env CARGO_TARGET_DIR="$scratch/target" CARGO_PROFILE_RELEASE_{OPT_LEVEL=0,LTO=off,CODEGEN_UNITS=16} \
    CARGO_TERM_QUIET=true "$@"
}

# Runs a stranger's command.
plainly() { unoptimised env -u KERNARG_ROCM -u LD_LIBRARY_PATH PATH="$plain_path" "$@"; }

# LLVM puts this kernel's 56 bytes of arguments before the v5 block, which has hostcall at 80.
draws() {
  plainly "$1" show "$scratch/rms_norm.v5.co" > "$scratch/drawing"
  grep -qE '^ +136 +0x088 +8 +hidden_hostcall_buffer' "$scratch/drawing" || { cat "$scratch/drawing"; fail "$1 drew it wrong"; }
}

# A repository of the work tree, so that uncommitted changes are tried too.
snapshot() {
  git init --quiet --bare "$scratch/kernarg.git"
  local git=(git --git-dir "$scratch/kernarg.git" --work-tree "$root" -c user.name=test -c user.email=test@invalid)
  "${git[@]}" add --all
  "${git[@]}" commit --quiet --no-gpg-sign --message snapshot
  git clone --quiet "$scratch/kernarg.git" "$scratch/clone"
}

from_git() {
  say "cargo install --git, with $(plainly rustc --version)"
  local REPOSITORY=file://$scratch/kernarg.git
  plainly CARGO_INSTALL_ROOT=from-git cargo install --locked --git "$REPOSITORY" kernarg
  draws from-git/bin/kernarg
}

# A patch stands in for the registry, which does not have these crates.
from_crates() {
  say "the packaged crates"
  local crate folder libraries=(kernarg-core kernarg-native kernarg-render kernarg-hsa kernarg-trace)
  (cd clone && plainly cargo package --locked --no-verify -p kernarg "${libraries[@]/#/-p}")
  mkdir crates
  for crate in target/package/*.crate; do
    folder=crates/$(basename "${crate%-*}")
    mkdir "$folder"
    tar -xzf "$crate" -C "$folder" --strip-components 1
    for file in README.md LICENSE-MIT LICENSE-APACHE; do cmp "$folder/$file" "clone/$file"; done
  done
  {
    printf '[workspace]\nmembers = ["kernarg*"]\nresolver = "3"\n[patch.crates-io]\n'
    for crate in "${libraries[@]}"; do printf '%s.path = "%s"\n' "$crate" "$crate"; done
  } > crates/Cargo.toml
  cp clone/Cargo.lock crates
  (cd crates && plainly cargo test --release --doc "${libraries[@]/#/-p}")
  plainly cargo install --root from-crates --locked --path crates/kernarg
  draws from-crates/bin/kernarg
}

from_archive() {
  say "the release archive"
  local page
  mkdir .local
  (HOME=$scratch && tar -xzf "$ARCHIVE" -C ~/.local --strip-components 1)
  draws .local/bin/kernarg
  ! readelf --dynamic .local/bin/kernarg | grep -E 'RPATH|RUNPATH' || fail "the binary looks for libraries on this machine"

  bash -c '. .local/share/bash-completion/completions/kernarg && COMP_WORDS=(kernarg con) COMP_CWORD=1 &&
    _kernarg kernarg con kernarg && echo "${COMPREPLY[*]}"' | grep -x confirm
  fish --no-config -c 'source .local/share/fish/vendor_completions.d/kernarg.fish; complete -C "kernarg diff --str"' | grep -e --strict
  zsh -n .local/share/zsh/site-functions/_kernarg
  for page in kernarg kernarg-show; do
    groff -man -Tutf8 -P-cbou ".local/share/man/man1/$page.1" > rendered
    grep -q 'kernarg show' rendered || fail "$page.1 has no example"
  done
  grep -q '^======== zstd-sys' .local/share/doc/kernarg/THIRD-PARTY.txt
  KERNARG_DIST=$scratch/.local/share/kernarg/site passes ./dev with cargo test --test browser hosting::
}

# Runs a command in the checkout, which must pass a test.
passes() {
  (cd "$root" && "$@") | tee tested
  grep -q 'ok. [1-9]' tested || fail "$* ran no test"
}

# The package's own tests, with the manual's examples, in the environment at $1.
test_package() {
  draws "$1/bin/kernarg"
  "$1/bin/python" -c 'import kernarg; kernarg.open("rms_norm.v5.co").kernel().structure'
  "$1/bin/pip" install numpy pytest
  PATH=$scratch/$1/bin:$PATH "$root/dev" emulate gfx942 \
    python -m pytest --quiet -p no:cacheprovider "$root/python/tests"
}

from_wheel() {
  say "the wheel, with $(python3 --version)"
  local WHEEL
  WHEEL=$(echo "${ARCHIVE%/*}"/kernarg-*-cp39-abi3-manylinux*.whl)
  python3 -m venv with-wheel
  PATH=$scratch/with-wheel/bin:$PATH pip install "$WHEEL"
  test -s with-wheel/lib/*/site-packages/kernarg/THIRD-PARTY.txt
  PYTHONPATH=$(echo with-wheel/lib/*/site-packages) python3 -m mypy.stubtest kernarg._native
  test_package with-wheel
  KERNARG_INSTALLED=$scratch/with-wheel/bin/kernarg passes ./dev with cargo test --test browser serving::
}

from_python_source() {
  say "pip install git+…, with $("$old_python" --version)"
  local REPOSITORY=file://$scratch/kernarg.git
  "$old_python" -m venv with-source
  plainly PATH="$scratch/with-source/bin:$plain_path" pip install "git+$REPOSITORY"
  test_package with-source
  ! with-source/bin/kernarg serve 2> refusal || fail "it served a page that it does not have"
  grep -q 'dev serve builds it' refusal

  say "the sdist"
  mkdir sdist
  tar -xzf "${ARCHIVE%-"$(rustc --print host-tuple)".tar.gz}.tar.gz" -C sdist --strip-components 1
  plainly with-source/bin/pip install --force-reinstall ./sdist
  draws with-source/bin/kernarg
}

cp assets/samples/rms_norm.v5.co "$scratch"
snapshot
cd "$scratch"
from_git
from_crates
ARCHIVE=$(cd "$root" && unoptimised ./dev package)
from_archive
from_wheel
from_python_source
say "each install drew the kernel"
