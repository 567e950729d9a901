//! The kernel descriptor against the metadata.

use alloc::{format, string::String};

use super::{Code, Finding};
use crate::model::{DescriptorMismatch, Kernel};

pub(super) fn size(kernel: &Kernel) -> Option<Finding> {
    let layout = &kernel.layout;
    let theirs = kernel.descriptor_mismatch?.kernarg_size?;
    // A projection has a size of its own, which no descriptor claims.
    let ours = layout.declared_size.filter(|_| layout.projected_from.is_none())?;
    if theirs == 0 {
        let message = format!(
            "The kernel descriptor leaves the segment's size at 0, and the metadata gives {ours} bytes. HIP goes by the metadata, but a launcher that allocates from the descriptor gets no room. Set .amdhsa_kernarg_size to {ours}."
        );
        return Some(Finding::new(
            Code::DescriptorSizeZero,
            Some(0..ours),
            "The descriptor gives no size",
            message,
        ));
    }
    let directive = match layout.version {
        Some(2) => "kernarg_segment_byte_size and KernargSegmentSize",
        _ => ".amdhsa_kernarg_size and .kernarg_segment_size",
    };
    let message = format!(
        "The kernel descriptor gives the segment {theirs} bytes and the metadata {ours}. The HSA \
         loader reports the descriptor's size, while arguments are placed by the metadata, so a \
         launcher can allocate or copy too few. Make {directive} equal."
    );
    let title = format!("The descriptor says {theirs} bytes, the metadata {ours}");
    Some(Finding::new(
        Code::DescriptorSize,
        Some(ours.min(theirs)..ours.max(theirs)),
        title,
        message,
    ))
}

pub(super) fn missing(kernel: &Kernel) -> Option<Finding> {
    if !kernel.descriptor_mismatch?.is_missing {
        return None;
    }
    let (key, remedy) = match kernel.layout.version {
        Some(2) => ("Name", "Give the name of the kernel's .amdgpu_hsa_kernel symbol"),
        _ => (".symbol", "Set .symbol to the name after .amdhsa_kernel, plus .kd"),
    };
    let (title, fact) = match &kernel.symbol {
        Some(symbol) => (
            format!("No symbol is named {symbol}"),
            format!("The metadata's {key} is {symbol}, but the code object defines no such symbol"),
        ),
        None => (format!("The metadata has no {key}"), format!("The metadata has no {key}")),
    };
    let message = format!(
        "{fact}. The runtime finds the kernel descriptor by it, so the kernel cannot be launched. \
         {remedy}."
    );
    Some(Finding::new(Code::MissingDescriptor, None, title, message))
}

pub(super) fn preload(kernel: &Kernel) -> Option<Finding> {
    let preload = kernel.layout.preload.filter(|preload| preload.dwords > 0)?;
    let DescriptorMismatch { user_sgpr_count, sgpr_count, .. } = kernel.descriptor_mismatch?;
    let (dwords, first) = (preload.dwords, preload.first_sgpr);
    let needed = first.saturating_add(dwords);
    let (count, fact, remedy): (u32, &str, String) = match (user_sgpr_count, sgpr_count) {
        (Some(count), _) => (
            count,
            "the descriptor's user SGPR count",
            format!(
                "The rest are not set up, so the code reads other values there. Preload fewer \
                 dwords, or raise .amdhsa_user_sgpr_count to {needed}"
            ),
        ),
        (None, count) => (
            count?,
            ".sgpr_count",
            format!(
                "A wave that is given registers by that count has too few for the preload. Count \
                 {needed} or more in .sgpr_count and .amdhsa_next_free_sgpr, or use a newer \
                 compiler"
            ),
        ),
    };
    let message = format!(
        "Preload puts {dwords} dwords in s{first} to s{}, which takes {needed} SGPRs, but {fact} \
         is {count}. {remedy}.",
        needed - 1,
    );
    let fitting = count.saturating_sub(first).min(dwords).saturating_mul(4);
    let bytes = preload.offset.saturating_add(fitting)..preload.bytes().end;
    let title = format!("Preload needs {needed} SGPRs and has {count}");
    Some(Finding::new(Code::PreloadSgprs, Some(bytes), title, message))
}

pub(super) fn symbol_name(Kernel { name, symbol, layout, .. }: &Kernel) -> Option<Finding> {
    let symbol = symbol.as_ref().filter(|symbol| Kernel::name_in_symbol(symbol) != Some(name))?;
    if layout.projected_from.or(layout.version) == Some(2) {
        return None;
    }
    let message = format!(
        "The kernel is named {name}, but its .symbol is {symbol}, not {name}.kd. Launchers and \
         tools that add .kd to the name find nothing, or another kernel. Make the two agree."
    );
    Some(Finding::new(Code::SymbolName, None, "The symbol is not the name plus .kd", message))
}
