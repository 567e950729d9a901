#!/usr/bin/env bash
# Makes the release archive from the release builds, and prints its path. The wheel and the sdist
# go beside it. `./dev package` calls this.
# usage: package.sh KERNARG SITE MATURIN OUTPUT_FOLDER
set -euo pipefail

kernarg=$1 site=$2 maturin=$3 out=$4
name=$("$kernarg" --version | tr ' ' -)-$(rustc --print host-tuple)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" python/kernarg/{site,THIRD-PARTY.txt}' EXIT
top=$scratch/$name share=$scratch/$name/share

# The licences of the crates that are linked into the command, the Python module and the page.
notices() {
  local crate version licence file
  cargo vendor --quiet --locked --versioned-dirs "$scratch/crates" > /dev/null
  {
    cargo tree --locked -p kernarg-python "$@"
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
cp -r "$site" "$share/kernarg/site"
cp -r README.md CHANGELOG.md LICENSE-* docs "$share/doc/kernarg"
notices --edges normal,no-proc-macro --prefix none --format '{p} {l}' > "$share/doc/kernarg/THIRD-PARTY.txt"

rm -rf "$out"/*.whl python/kernarg/site
"$maturin" sdist --out "$out" >&2
cp -r "$site" python/kernarg/site
cp "$share/doc/kernarg/THIRD-PARTY.txt" python/kernarg
"$maturin" build --locked --release --strip --compatibility pypi --out "$out" >&2

tar -czf "$out/$name.tar.gz" -C "$scratch" "$name"
echo "$out/$name.tar.gz"
