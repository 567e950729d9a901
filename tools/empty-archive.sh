#!/usr/bin/env bash
# Stands in for `ar` and `lib.exe` where nothing is linked: it only makes the file that they would.
set -euo pipefail

for word; do
  case $word in *.a) touch "${word#-out:}" ;; esac
done
