#!/usr/bin/env bash
# Runs the manual's ./dev commands that no other test does.
set -euo pipefail

scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT

# Prints a command's output only if it fails.
quietly() {
  echo "dev.sh: $*" >&2
  "$@" > "$scratch/log" 2>&1 || { cat "$scratch/log" >&2; exit 1; }
}

quietly ./dev pictures "$scratch/pictures"
diff <(cd docs/pictures && ls -- *.png *.svg) <(ls "$scratch/pictures")

quietly env CARGO_PROFILE_RELEASE_OPT_LEVEL=0 ./dev fuzz link 5
grep -E '^Done [0-9]+ runs' "$scratch/log"

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
./dev serve --port "$port" --dist "$scratch/served" >&2 &
server=$!
curl --silent --fail --noproxy '*' --retry 300 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/" |
  grep '<title>Kernarg</title>'
