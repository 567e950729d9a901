//! A layout's explicit arguments, with the implicit block of the other version.

use alloc::vec::Vec;

use crate::model::abi::{Abi, Presence, Slot, ValueKind};
use crate::model::{Arg, Layout, Preload};

impl Layout {
    /// The layout as `abi` would arrange it. One that has that arrangement already is unchanged.
    ///
    /// This is no recompile: a kernel with no block stays without, though a compiler might give
    /// it one.
    pub fn projected(&self, abi: Abi) -> Self {
        let mut projected = self.clone();
        if self.abi() == abi {
            return projected;
        }
        projected.version = Some(abi.version());
        projected.projected_from =
            self.projected_from.or(self.version).or(Some(self.abi().version()));
        // Preloaded dwords follow the user SGPRs, and the versions need different ones.
        projected.preload = self.preload.filter(|&preload| preload == Preload::NONE);
        projected.slotless.clear();
        let Some(base) = self.projected_base() else { return projected };

        // `hidden_none` between explicit arguments is their padding.
        let explicit_end = self.explicit_end();
        projected.args.retain(|arg| match arg.kind {
            ValueKind::HiddenNone => arg.end() <= explicit_end,
            _ => !arg.kind.is_implicit(),
        });
        let block: Vec<Arg> =
            abi.slots().into_iter().filter_map(|slot| self.fill(slot, base, abi)).collect();
        let listed = self.args.iter().map(|arg| &arg.kind).filter(|kind| is_named_field(kind));
        projected.slotless =
            listed.filter(|&kind| block.iter().all(|arg| arg.kind != *kind)).cloned().collect();
        projected.args.extend(block);
        projected.declared_size = Some(base.saturating_add(abi.block_size()));
        projected
    }

    fn projected_base(&self) -> Option<u32> {
        let usual = self.explicit_end().checked_next_multiple_of(Abi::BASE_ALIGN)?;
        let block = self.block()?;
        match block.abi {
            Some(_) => Some(block.base.max(usual)),
            None => self.args.iter().any(|arg| is_named_field(&arg.kind)).then_some(usual),
        }
    }

    /// What LLVM would list in `slot`. Where two fields share it, the first wins.
    fn fill(&self, slot: Slot, base: u32, abi: Abi) -> Option<Arg> {
        let mut fields = [slot.field].into_iter().chain(slot.shared_with);
        let field = fields
            .find(|&field| field.field().listed == Presence::Always || self.find(field).is_some());
        let placeholder = (abi == Abi::V4).then_some(ValueKind::HiddenNone);
        let kind = field.map(ValueKind::Hidden).or(placeholder)?;
        Some(Arg::new(base.saturating_add(slot.offset), slot.size, kind))
    }
}

fn is_named_field(kind: &ValueKind) -> bool {
    kind.is_implicit() && *kind != ValueKind::HiddenNone
}
