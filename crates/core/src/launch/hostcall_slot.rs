//! Where a launch puts the hostcall pointer.

use super::Error;
use crate::model::abi::{Abi, Hidden, Role, ValueKind};
use crate::model::{Arg, Layout};

/// Where a launch puts the hostcall pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hostcall {
    /// At the offset that the metadata lists, if it lists one.
    #[default]
    Auto,
    /// As `Auto`, but if none is listed, at its place in v4's implicit block. The segment grows to
    /// hold that block. Old compilers left the slot out of the metadata of kernels that use it.
    Positional,
    /// Nowhere: a listed slot gets null.
    Off,
    /// As `Auto`, with the [phases](super::hostcall::Protocol::Phases) protocol whatever the code
    /// object seems to speak.
    Phases,
}

impl Hostcall {
    /// Whether a kernel with this layout gets a buffer.
    pub fn is_served(self, layout: &Layout) -> bool {
        self == Self::Positional || self != Self::Off && layout.lists_hostcall()
    }

    /// The slot that this mode adds to those listed, and the segment's size with it.
    pub fn added_slot(self, layout: &Layout) -> Result<Option<(Arg, u32)>, Error> {
        if self != Self::Positional || layout.lists_hostcall() {
            return Ok(None);
        }
        let (abi, field) = (layout.abi(), Hidden::HostcallBuffer.field());
        let (Abi::V4, Some(offset)) = (abi, field.offset(abi)) else {
            return Err(Error::PositionalTooNew);
        };
        layout.check_limits().map_err(Error::PastLimit)?;
        let base = layout.explicit_end().next_multiple_of(Abi::BASE_ALIGN);
        let slot = Arg::new(base + offset, field.size, ValueKind::Hidden(field.hidden));
        let overlaps = |arg: &&Arg| arg.offset < slot.end() && slot.offset < arg.end();
        match layout.args.iter().filter(overlaps).find(|arg| arg.kind.role() != Role::Unused) {
            Some(arg) => {
                Err(Error::PositionalTaken { offset: slot.offset, kind: arg.kind.name().into() })
            }
            None => Ok(Some((slot, layout.size().max(base + abi.block_size())))),
        }
    }
}
