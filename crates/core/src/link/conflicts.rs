//! Where a kernel's descriptor contradicts its metadata. The reader works the findings out.

use super::Error;
use super::wire::{Reader, Writer};
use crate::check::Conflicts;

pub fn write(conflicts: Conflicts) -> Writer {
    let mut body = Writer::default();
    if conflicts != Conflicts::default() {
        body.number(conflicts.is_missing);
        body.optional(conflicts.kernarg_size);
        body.optional(conflicts.user_sgpr_count);
        body.optional(conflicts.sgpr_count);
    }
    body
}

pub fn read(body: &mut Reader) -> Result<Conflicts, Error> {
    Ok(Conflicts {
        is_missing: body.number::<u8>()? != 0,
        kernarg_size: body.optional()?,
        user_sgpr_count: body.optional()?,
        sgpr_count: body.optional()?,
    })
}
