# shellcheck shell=bash disable=SC2034,SC2154 # `dev` sets `root`, and reads what these functions set
# Installs the tools that `dev` lacks into a cache folder, and puts them on PATH.

cache=${KERNARG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kernarg}
axe_version=4.14.1
cargo_fuzz_version=0.13.2

fingerprint() { cat "$@" | cksum | cut -d' ' -f1; }

# Installs the conda-forge packages of tools/NAME.yml, and sets `prefix` to their folder.
install_packages() {
  local list=$root/tools/$1.yml
  prefix=$cache/$1-$(fingerprint "$list")
  if [ ! -e "$prefix/.complete" ]; then
    has micromamba || fail "micromamba is needed to install tools/$1.yml: https://mamba.readthedocs.io"
    say "installing tools/$1.yml into $prefix"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --file "$list" >&2
    touch "$prefix/.complete"
  fi
}

use_packages() {
  install_packages "$1"
  PATH=$prefix/bin:$PATH
}

as_root() {
  if [ "$(id -u)" = 0 ]; then env "$@"; else sudo env "$@"; fi
}

install_debs() {
  has apt-get || fail "install what Debian calls $*, then run this again"
  say "installing $*"
  as_root apt-get update -qq >&2
  as_root DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

# Unpacks the Debian packages of tools/NAME.debs into the cache, and sets `prefix` to their folder.
unpack_debs() {
  local list=$root/tools/$1.debs packages deb
  prefix=$cache/$1-$(fingerprint "$list")
  [ ! -e "$prefix/.complete" ] || return 0
  has apt-get || fail "apt-get is needed to fetch tools/$1.debs. Without it, see docs/architecture.md"
  say "unpacking tools/$1.debs into $prefix"
  mapfile -t packages < <(grep -v '^#' "$list")
  rm -rf "$prefix"
  mkdir -p "$prefix"
  download() { (cd "$prefix" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${packages[@]}"); }
  # On a new machine, apt has no list of packages yet.
  download > /dev/null 2>&1 || { as_root apt-get update -qq && download; } >&2 ||
    fail "apt cannot fetch tools/$1.debs. To supply them yourself, see docs/architecture.md"
  for deb in "$prefix"/*.deb; do
    dpkg -x "$deb" "$prefix"
    rm "$deb"
  done
  ln -s usr/lib/x86_64-linux-gnu "$prefix/lib"
  touch "$prefix/.complete"
}

# Sets one of the variables that lead the tests to compilers and runtimes, unless the caller did.
provide() {
  [ -z "${!1:-}" ] || return 0
  case $1 in
  KERNARG_ROCM) install_packages kernels ;;
  KERNARG_NEWER_CLANG) install_packages newer-clang ;;
  KERNARG_NEWER_LLVM) install_packages newer-llvm ;;
  KERNARG_HIP_6_0) install_packages hip-6.0 ;;
  KERNARG_HIP_6_1) install_packages hip-6.1 ;;
  KERNARG_OLD_ROCR) unpack_debs old-rocr ;;
  KERNARG_OPENMP)
    unpack_debs openmp
    prefix=$prefix/usr/lib/llvm-19/lib
    ;;
  *) fail "$1 is not one of the variables in docs/architecture.md" ;;
  esac
  export "$1=$prefix"
}

locked_wasm_bindgen() { grep -A1 '^name = "wasm-bindgen-shared"$' "$1" | tail -n 1; }

use_wasm_bindgen() {
  local crate=$root/tools/wasm-bindgen prefix
  [ "$(locked_wasm_bindgen "$root/Cargo.lock")" = "$(locked_wasm_bindgen "$crate/Cargo.lock")" ] ||
    fail "Cargo.lock and tools/wasm-bindgen/Cargo.lock must have the same wasm-bindgen version"
  prefix=$cache/wasm-bindgen-$(fingerprint "$crate/Cargo.lock")
  if [ ! -x "$prefix/bin/wasm-bindgen" ]; then
    say "building wasm-bindgen (once, about two minutes)"
    cargo install --quiet --locked --debug --path "$crate" --root "$prefix" --target-dir "$prefix/build" >&2
    rm -rf "$prefix/build"
  fi
  PATH=$prefix/bin:$PATH
}

set_up_build() {
  export TRUNK_SKIP_VERSION_CHECK=true
  if has micromamba; then
    use_packages build
    use_wasm_bindgen
    export TRUNK_OFFLINE=true
  elif has rustup; then
    # Trunk downloads wasm-bindgen and wasm-opt itself.
    rustup target add wasm32-unknown-unknown >&2
    PATH=$cache/trunk/bin:$PATH
    has trunk || cargo install --locked trunk@0.21.14 --root "$cache/trunk" >&2
  else
    fail "install micromamba (https://mamba.readthedocs.io) or rustup (https://rustup.rs), then run this again"
  fi
}

use_chromium() { has chromedriver || install_debs chromium chromium-driver chromium-sandbox fonts-liberation; }

use_dump_tools() { { has xxd && has hexdump && has gdb; } || install_debs xxd bsdextrautils gdb; }

use_archivers() { { has xz && has zstd && has cpio && has rpmbuild; } || install_debs xz-utils zstd cpio rpm; }

use_axe() {
  local prefix=$cache/axe-$axe_version
  export KERNARG_AXE=$prefix/node_modules/axe-core/axe.min.js
  [ -e "$KERNARG_AXE" ] || npm install --silent --no-save --prefix "$prefix" "axe-core@$axe_version" >&2
}

use_maturin() {
  if has micromamba; then
    install_packages package
    maturin=$prefix/bin/maturin
  else
    maturin=$(command -v maturin) || fail "install maturin (https://www.maturin.rs), then run this again"
  fi
}

# An environment over the Python of tools/test.yml, whose NumPy it shares.
use_python_tools() {
  local prefix
  prefix=$cache/python-$(fingerprint "$root"/tools/{python.txt,test.yml})
  if [ ! -e "$prefix/.complete" ]; then
    say "installing tools/python.txt into $prefix"
    python3 -m venv --clear --system-site-packages "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/tools/python.txt" >&2
    touch "$prefix/.complete"
  fi
  PATH=$prefix/bin:$PATH
}

use_test_tools() {
  use_packages test
  use_python_tools
  use_chromium
  use_dump_tools
  use_archivers
  use_axe
  provide KERNARG_ROCM
  provide KERNARG_NEWER_CLANG
  provide KERNARG_NEWER_LLVM
  provide KERNARG_HIP_6_0
  provide KERNARG_HIP_6_1
  provide KERNARG_OLD_ROCR
  provide KERNARG_OPENMP
}

set_up_tests() {
  use_packages build
  # The first compiles while the second downloads. Their variables are then set in this shell.
  side_by_side use_wasm_bindgen use_test_tools
  set_up_build
  use_test_tools
}

# Sets `runtime` to a folder with ROCr and only the libraries that it needs. With all of conda's
# on the search path, the command would get conda's libcurl and ncurses too.
use_runtime() {
  install_packages rocm
  runtime=$prefix/runtime
  [ ! -d "$runtime" ] || return 0
  local draft library
  draft=$(mktemp -d "$runtime.XXXXXX")
  ln -s "$prefix"/lib/libhsa-runtime64.so* "$draft"
  for library in $(ldd "$prefix/lib/libhsa-runtime64.so.1" | awk '$2 == "=>" { print $1 }'); do
    [ ! -e "$prefix/lib/$library" ] || ln -s "$prefix/lib/$library" "$draft"
  done
  mv -T "$draft" "$runtime" 2> /dev/null || rm -r "$draft"
}

use_cargo_fuzz() {
  local prefix=$cache/cargo-fuzz-$cargo_fuzz_version
  if [ ! -x "$prefix/bin/cargo-fuzz" ]; then
    say "building cargo-fuzz (once)"
    cargo install --quiet --locked --debug "cargo-fuzz@$cargo_fuzz_version" --root "$prefix" >&2
  fi
  PATH=$prefix/bin:$PATH
}

# Sets `rocsparse` and `xla` to the two large libraries.
set_up_bench() {
  local wheel=$cache/xla-0.12.0
  if ! { has llvm-readelf-22 && has clang-offload-bundler-22 && [ -x /usr/bin/time ]; }; then
    install_debs llvm-22 clang-tools-22 time
  fi
  if [ ! -e "$wheel/.complete" ]; then
    say "fetching XLA's ROCm plugin into $wheel"
    python3 -m pip install --quiet --upgrade --no-deps --target "$wheel" jax-rocm7-pjrt==0.12.0 >&2
    touch "$wheel/.complete"
  fi
  unpack_debs rocsparse
  use_chromium
  rocsparse=$prefix/lib/librocsparse.so.0.1 xla=$wheel/jax_plugins/xla_rocm7/xla_rocm_plugin.so
}
