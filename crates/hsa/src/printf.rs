//! Formats a kernel's printf. The core parses the format, and the C library writes each number.

use std::ffi::{c_char, c_int};

use kernarg_core::launch::printf::{self, Error, Number, Printed, Scalar};

use crate::memory::pointer;

unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

/// What C prints for one whole hostcall message: the control word, the format, then the arguments.
pub fn message(words: &[u64]) -> Result<Printed, Error> {
    printf::message(words, write_number)
}

/// The C library's `snprintf`, as the core's [`printf::Numbers`].
pub fn write_number(number: &Number, output: &mut Vec<u8>) {
    const USUAL_ROOM: usize = 64;
    let start = output.len();
    let mut write = |room: usize| {
        output.resize(start + room, 0);
        write_into(&mut output[start..], number)
    };
    let mut length = write(USUAL_ROOM);
    if length >= USUAL_ROOM {
        length = write(length + 1);
    }
    output.truncate(start + length);
}

/// The number's whole length, of which `room` gets what fits before a NUL.
fn write_into(room: &mut [u8], number: &Number) -> usize {
    let (start, size, spec) = (room.as_mut_ptr().cast(), room.len(), number.specification());
    // SAFETY: at most `size` bytes are written. A `Number`'s specification takes one argument, of
    // its value's type, and follows no pointer.
    let length = unsafe {
        match number.value() {
            Scalar::LongLong(value) => snprintf(start, size, spec.as_ptr(), value),
            Scalar::UnsignedLongLong(value) => snprintf(start, size, spec.as_ptr(), value),
            Scalar::Double(value) => snprintf(start, size, spec.as_ptr(), value),
            Scalar::Pointer(value) => snprintf(start, size, spec.as_ptr(), pointer(value)),
        }
    };
    length.try_into().unwrap_or(0)
}
