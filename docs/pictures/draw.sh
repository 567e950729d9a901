#!/usr/bin/env bash
# Draws the guide's diagrams with the `kernarg` on PATH. `./dev pictures` calls this.
# usage: draw.sh FOLDER
set -euo pipefail

samples=$(dirname "$0")/../../assets/samples
mkdir -p "$1"
kernarg plan 'void step(bool first, float *out, short n, double dt, int m)' --format svg > "$1/padding.svg"
kernarg show "$samples/rms_norm.v4.co" --format svg > "$1/v4.svg"
kernarg show "$samples/rms_norm.v5.co" --format svg > "$1/v5.svg"
