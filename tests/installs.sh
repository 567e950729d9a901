#!/usr/bin/env bash
# Installs Kernarg in each documented way, outside the checkout, and has each copy draw a kernel.
# usage: installs.sh PLAIN_PATH, a PATH with Cargo but none of the tools that ./dev adds
set -euo pipefail

plain_path=$1 root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

say() { printf 'installs: %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

# Runs a stranger's command. Cargo does not optimise, which saves minutes; the archive is optimised.
plainly() {
  env -u KERNARG_ROCM -u LD_LIBRARY_PATH PATH="$plain_path" CARGO_TARGET_DIR="$scratch/target" \
    CARGO_PROFILE_RELEASE_{OPT_LEVEL=0,LTO=off,CODEGEN_UNITS=16} CARGO_TERM_QUIET=true "$@"
}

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
  local crate folder libraries=(kernarg-core kernarg-render kernarg-hsa)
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
  local ARCHIVE page
  ARCHIVE=$(cd "$root" && ./dev package)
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
  (cd "$root" && KERNARG_DIST=$scratch/.local/share/kernarg/site ./dev with cargo test --test browser hosting::) | tee tested
  grep -q 'ok. [1-9]' tested || fail "no test opened the archive's site"
}

cp assets/samples/rms_norm.v5.co "$scratch"
snapshot
cd "$scratch"
from_git
from_crates
from_archive
say "each install drew the kernel"
