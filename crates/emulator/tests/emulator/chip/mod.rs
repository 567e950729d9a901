//! The interpreter alone, on plain memory, against LLVM and the host's own arithmetic.

mod arithmetic;
mod board;
mod opcodes;
mod waves;
