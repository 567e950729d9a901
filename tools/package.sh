#!/usr/bin/env bash
# Makes the release archive from the release builds, and prints its path. `./dev package` calls this.
# usage: package.sh TARGET_FOLDER
set -euo pipefail

kernarg=$1/release/kernarg out=$1/package
name=$("$kernarg" --version | tr ' ' -)-$(rustc --print host-tuple)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
top=$scratch/$name share=$scratch/$name/share

# The licences of the crates that are linked into the command and the page.
notices() {
  local crate version licence file
  cargo vendor --quiet --locked --versioned-dirs "$scratch/crates" > /dev/null
  {
    cargo tree --locked -p kernarg "$@"
    cargo tree --locked -p kernarg-page --target wasm32-unknown-unknown "$@"
  } | sed 's/ (\*)$//' | grep -v '^kernarg' | sort -u | while read -r crate version licence; do
    printf '\n======== %s %s: %s\n' "$crate" "$version" "$licence"
    find "$scratch/crates/$crate-${version#v}" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) |
      sort | while read -r file; do
      printf '\n---- %s\n\n' "${file#"$scratch/crates/"}"
      cat "$file"
    done
  done
}

mkdir -p "$out" "$top/bin" "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,kernarg,doc/kernarg}
cp "$kernarg" "$top/bin"
"$kernarg" completions bash > "$share/bash-completion/completions/kernarg"
"$kernarg" completions zsh > "$share/zsh/site-functions/_kernarg"
"$kernarg" completions fish > "$share/fish/vendor_completions.d/kernarg.fish"
"$kernarg" man "$share/man/man1"
cp -r dist "$share/kernarg/site"
cp -r README.md LICENSE-* docs "$share/doc/kernarg"
notices --edges normal,no-proc-macro --prefix none --format '{p} {l}' > "$share/doc/kernarg/THIRD-PARTY.txt"

tar -czf "$out/$name.tar.gz" -C "$scratch" "$name"
echo "$out/$name.tar.gz"
