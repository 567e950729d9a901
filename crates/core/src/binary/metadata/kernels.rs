//! Reads kernels from one metadata document, in v2's keys or those of v3 and later.

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use bstr::ByteSlice;

use super::msgpack::Cursor;
use super::recent::RecentList;
use crate::binary::Listing;
use crate::model::abi::ValueKind;
use crate::model::{Arg, Cause, Kernel, KernelKind, Problem, Type, limits};

/// What a document says about its code object.
#[derive(Default)]
pub(crate) struct Header {
    pub triple: Option<String>,
    /// The code object version that the metadata's own version implies. v6 writes the same as v5.
    pub version: Option<u8>,
}

pub(crate) fn read_header(mut document: Cursor) -> Header {
    let mut header = Header::default();
    // A fault here is met again, and reported, when the kernels are read.
    let _ = document.map(|key, value| {
        match key {
            b"amdhsa.target" => header.triple = Some(value.text()?.into()),
            b"amdhsa.version" => {
                let mut numbers = Vec::new();
                value.array(|item| item.number().map(|number| numbers.push(number)))?;
                if let [1, minor @ 0..=2] = numbers[..] {
                    header.version = Some(3 + minor as u8);
                }
            }
            _ => value.skip()?,
        }
        Ok(())
    });
    header
}

/// Adds the document's kernels to `listing`, and gives its first fault. A kernel that is wrong in
/// well-formed MessagePack does not hide the ones after it.
pub(crate) fn read_kernels(
    mut document: Cursor,
    version: Option<u8>,
    listing: &mut Listing,
) -> Result<(), Problem> {
    let mut first_fault = Ok(());
    let start = document.offset();
    let mut has_kernel_list = false;
    let mut has_version = false;

    let walked = document.map(|key, value| {
        has_version |= matches!(key, b"Version" | b"amdhsa.version");
        if !matches!(key, b"amdhsa.kernels" | b"Kernels") {
            return value.skip();
        }
        has_kernel_list = true;
        value.array(|item| {
            listing.check_room().map_err(|cause| cause.at(item.offset()))?;
            let start = item.clone();
            match read_kernel(item, version, listing) {
                Ok(kernel) => listing.push(kernel),
                Err(problem) => {
                    listing.pass_over();
                    first_fault = core::mem::replace(&mut first_fault, Ok(())).and(Err(problem));
                    *item = start;
                    item.skip()?;
                }
            }
            Ok(())
        })
    });
    first_fault.and(walked)?;
    // LLVM leaves an empty list out in v2 only.
    if !(has_kernel_list || has_version && version == Some(2)) {
        return Err(Cause::malformed("the metadata has no list of kernels").at(start));
    }
    Ok(())
}

/// Its arguments go to the listing, unless it is at fault.
fn read_kernel(
    cursor: &mut Cursor,
    version: Option<u8>,
    listing: &mut Listing,
) -> Result<Kernel, Problem> {
    let start = cursor.offset();
    let Listing { args: lists, recent, .. } = listing;
    let mut kernel = Kernel::default();
    kernel.layout.version = version;
    let mut known: Option<&RecentList> = None;
    // Those of the list that was parsed, if it has only one.
    let mut bytes = None;
    cursor.map(|key, value| match key {
        b"CodeProps" | b"Attrs" => {
            value.map(|key, value| read_kernel_entry(key, value, &mut kernel))
        }
        b".args" | b"Args" => {
            // A key that is repeated adds to the list.
            if let Some(RecentList { bytes, .. }) = known.take() {
                read_args(&mut Cursor::new(bytes, start), &mut kernel.layout.args)?;
            }
            let (rest, is_first) = (value.rest(), kernel.layout.args.is_empty());
            known = is_first.then(|| recent.skip_known(value)).flatten();
            if known.is_none() {
                read_args(value, &mut kernel.layout.args)?;
                bytes = is_first.then(|| &rest[..rest.len() - value.rest().len()]);
            }
            Ok(())
        }
        _ => read_kernel_entry(key, value, &mut kernel),
    })?;
    if kernel.name.is_empty() {
        return Err(Cause::malformed("a kernel has no name").at(start));
    }
    let fields_end = known.map_or_else(|| kernel.layout.fields_end(), |known| known.fields_end);
    let extent = fields_end.max(kernel.layout.size());
    limits::SEGMENT_SIZE.check(extent.into()).map_err(|cause| cause.at(start))?;
    if let Some(known) = known {
        lists.push_again(known.id);
    } else {
        let id = lists.push(core::mem::take(&mut kernel.layout.args));
        bytes.into_iter().for_each(|bytes| recent.add(bytes, id, fields_end));
    }
    Ok(kernel)
}

fn read_kernel_entry(key: &[u8], value: &mut Cursor, kernel: &mut Kernel) -> Result<(), Problem> {
    let layout = &mut kernel.layout;
    match key {
        b".name" => kernel.name = value.text()?.into(),
        b".symbol" => kernel.symbol = Some(value.text()?.into()),
        // v2's `SymbolName` (`k@kd`) names no symbol; the real one is the kernel's name.
        b"Name" => {
            kernel.name = value.text()?.into();
            kernel.symbol = Some(kernel.name.clone());
        }
        b".kernarg_segment_size" | b"KernargSegmentSize" => {
            layout.declared_size = Some(value.number()?)
        }
        b".kernarg_segment_align" | b"KernargSegmentAlign" => layout.align = Some(value.number()?),
        b".wavefront_size" | b"WavefrontSize" => kernel.wavefront_size = Some(value.number()?),
        _ => read_launch_entry(key, value, kernel)?,
    }
    Ok(())
}

fn read_launch_entry(key: &[u8], value: &mut Cursor, kernel: &mut Kernel) -> Result<(), Problem> {
    let demands = &mut kernel.demands;
    match key {
        b".kind" => {
            kernel.kind = match &*value.text()? {
                "init" => KernelKind::Init,
                "fini" => KernelKind::Fini,
                _ => KernelKind::Normal,
            }
        }
        // Here and in the required size, 0 stands for no constraint.
        b".max_flat_workgroup_size" | b"MaxFlatWorkGroupSize" => {
            demands.max_flat_workgroup_size = Some(value.number()?).filter(|&max| max > 0)
        }
        b".reqd_workgroup_size" | b"ReqdWorkGroupSize" => {
            let mut sizes = Vec::new();
            value.array(|item| item.number().map(|size| sizes.push(size)))?;
            demands.reqd_workgroup_size =
                <[u32; 3]>::try_from(sizes).ok().filter(|sizes| !sizes.contains(&0));
        }
        b".uniform_work_group_size" => demands.uniform_work_group_size = value.flag()?,
        b".group_segment_fixed_size" | b"GroupSegmentFixedSize" => {
            demands.group_segment_fixed_size = Some(value.number()?)
        }
        b".private_segment_fixed_size" | b"PrivateSegmentFixedSize" => {
            demands.private_segment_fixed_size = Some(value.number()?)
        }
        b".uses_dynamic_stack" | b"IsDynamicCallStack" => {
            demands.uses_dynamic_stack = value.flag()?
        }
        _ => value.skip()?,
    }
    Ok(())
}

fn read_args(list: &mut Cursor, args: &mut Vec<Arg>) -> Result<(), Problem> {
    args.reserve_exact(list.stated_length().min(limits::ARGUMENTS.max) as usize);
    list.array(|item| {
        let count = args.len() as u64 + 1;
        limits::ARGUMENTS.check(count).map_err(|cause| cause.at(item.offset()))?;
        let previous_end = args.last().map_or(0, Arg::end);
        read_arg(item, previous_end, args.push_mut(Arg::new(0, 0, ValueKind::ByValue)))
    })
}

fn read_arg(cursor: &mut Cursor, previous_end: u32, arg: &mut Arg) -> Result<(), Problem> {
    let start = cursor.offset();
    let (mut offset, mut size, mut kind) = (None, None, None);
    let mut value_type = None;
    let label = |text: Cow<str>| (!text.is_empty()).then(|| text.into_owned());
    cursor.map(|key, value| {
        match key {
            b".offset" => offset = Some(value.number()?),
            // v2 has no offsets: each argument follows the last, at its alignment.
            b"Align" => {
                offset = Some(
                    previous_end
                        .checked_next_multiple_of(value.number()?.max(1))
                        .unwrap_or(u32::MAX),
                )
            }
            b".size" | b"Size" => size = Some(value.number()?),
            b".value_kind" => kind = Some(value_kind(value.bytes()?)),
            b"ValueKind" => kind = Some(ValueKind::parse_v2(&value.text()?)),
            b".name" | b"Name" => arg.name = label(value.text()?),
            b".type_name" | b"TypeName" => arg.type_name = label(value.text()?),
            b".address_space" | b"AddrSpaceQual" => {
                arg.address_space = Some(address_space(value.bytes()?))
            }
            b".value_type" | b"ValueType" => {
                value_type = value
                    .clone()
                    .text()
                    .ok()
                    .and_then(|word| Type::of_word(&word.to_ascii_lowercase()));
                value.skip()?
            }
            b".pointee_align" | b"PointeeAlign" => arg.pointee_align = Some(value.number()?),
            _ => value.skip()?,
        }
        Ok(())
    })?;
    let missing = |key: &str| Cause::malformed(format!("an argument has no {key}")).at(start);
    arg.offset = offset.ok_or_else(|| missing(".offset (in v2, Align)"))?;
    arg.size = size.ok_or_else(|| missing(".size"))?;
    arg.kind = kind.ok_or_else(|| missing(".value_kind"))?;
    if let Some(value_type) = value_type {
        take_value_type(arg, value_type);
    }
    Ok(())
}

/// It is the type of a value, or of what a pointer points to. A type name says more, if it is known.
fn take_value_type(arg: &mut Arg, value_type: alloc::sync::Arc<Type>) {
    if arg.named_type().is_some_and(|it| !it.ends_opaque()) {
        return;
    }
    if arg.kind == ValueKind::ByValue {
        arg.set_type(value_type);
    } else if value_type.size() > 1 {
        // LLVM gives `void *` as a pointer to bytes, so those say nothing.
        arg.set_type(Type::pointer(arg.size, Some(value_type)));
    }
}

/// The usual kinds skip decoding: a library has a million arguments.
fn value_kind(name: &[u8]) -> ValueKind {
    let usual = [ValueKind::ByValue, ValueKind::GlobalBuffer, ValueKind::HiddenNone];
    let usual = usual.into_iter().find(|kind| kind.name().as_bytes() == name);
    usual.unwrap_or_else(|| ValueKind::parse(&name.to_str_lossy()))
}

/// The usual names are shared, not copied.
fn address_space(name: &[u8]) -> Cow<'static, str> {
    let known = ["global", "generic", "constant", "local"]
        .into_iter()
        .find(|known| known.as_bytes().eq_ignore_ascii_case(name));
    known.map_or_else(|| name.to_str_lossy().to_ascii_lowercase().into(), Cow::Borrowed)
}
