"""Prints how many kernels a library has, their segments' bytes, and their names' letters."""

import sys

import kernarg


def main(path: str) -> None:
    count = size = letters = 0
    for kernel in kernarg.open(path).kernels():
        count += 1
        size += kernel.kernarg_size or 0
        letters += len(kernel.name)
    print(count, size, letters)


main(sys.argv[1])
