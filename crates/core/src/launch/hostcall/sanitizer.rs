//! The address sanitizer's report of one wave's bad access.

use alloc::{format, string::String};

use super::Request;

/// Lanes differ only in their addresses, so the first lane speaks for the rest.
pub fn report(lanes: impl Iterator<Item = (usize, Request)>) -> String {
    let mut text = String::new();
    for (lane, [address, pc, x, y, z, wave, is_read, size]) in lanes {
        if text.is_empty() {
            let access = if is_read == 0 { "write" } else { "read" };
            text = format!(
                "AddressSanitizer: invalid {access} of size {size} at pc {pc:#x}, \
                 in workgroup {x},{y},{z}, wave {wave}\n"
            );
        }
        text += &format!("  lane {lane}: address {address:#x}\n");
    }
    text
}
