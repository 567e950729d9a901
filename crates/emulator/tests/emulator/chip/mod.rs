//! The interpreter alone, on plain memory, against LLVM and the host's own arithmetic.

mod arithmetic;
mod board;
mod buffers;
mod llvm;
mod opcodes;
mod rdna;
mod waves;
