//! The code objects that are loaded, and which kernel a packet names.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::{fs, slice};

use crate::api::{self, Api, SUCCESS, Status, call, through};
use crate::os;
use crate::record::Kind;
use crate::session::{self, Channel};

#[derive(Default)]
pub struct Code {
    /// Each with its executable.
    loaded: Vec<(Range<u64>, u64)>,
    /// For each kernel object that was launched, how many bytes to record.
    sizes: HashMap<u64, u64>,
    copies: u64,
}

pub unsafe fn install(api: &Api) {
    // SAFETY: the signatures are those of `hsa.h`.
    unsafe {
        api.hook(api::EXECUTABLE_FREEZE, freeze as _);
        api.hook(api::EXECUTABLE_DESTROY, destroy as _);
    }
}

unsafe extern "C" fn collect(_executable: u64, handle: u64, all: *mut Vec<u64>) -> Status {
    // SAFETY: the callers pass their own list.
    unsafe { (*all).push(handle) };
    SUCCESS
}

/// Where each of an executable's code objects is loaded, and the file that it was loaded from.
unsafe fn code_objects<'a>(executable: u64) -> Vec<(Range<u64>, &'a [u8])> {
    const LOADER: u16 = 0x201;
    /// The loader's keys for `LOAD_BASE`, `LOAD_SIZE`, and the base and size of the file in memory.
    const FACTS: [u32; 4] = [9, 10, 5, 6];
    let (mut loader, mut objects) = ([std::ptr::null::<()>(); 5], Vec::<u64>::new());
    // SAFETY: the table is `hsa_ven_amd_loader_1_01_pfn_t`, and each fact has 8 bytes.
    unsafe {
        if call!(EXTENSION_TABLE(LOADER, 1u16, size_of_val(&loader), loader.as_mut_ptr()))
            != SUCCESS
        {
            return Vec::new();
        }
        let [.., iterate, info] = loader;
        through!(iterate, executable, collect as *const c_void, &raw mut objects);
        let facts = |&object: &u64| {
            let [start, size, file, file_size] = FACTS.map(|fact| {
                let mut value = 0u64;
                through!(info, object, fact, &raw mut value);
                value
            });
            (
                start..start + size,
                if file == 0 {
                    &[][..]
                } else {
                    slice::from_raw_parts(file as *const u8, file_size as usize)
                },
            )
        };
        objects.iter().map(facts).collect()
    }
}

/// The file is only borrowed, so it is copied now.
unsafe extern "C-unwind" fn freeze(executable: u64, options: usize) -> Status {
    // SAFETY: the arguments are the caller's, and HSA has the file's memory outlive this call.
    let (status, objects) = unsafe {
        let status = call!(EXECUTABLE_FREEZE(executable, options));
        (status, if status == SUCCESS { code_objects(executable) } else { Vec::new() })
    };
    session::with(|session| {
        for (range, file) in objects {
            session.code.copies += 1;
            let path = session.channel.stem.with_extension(session.code.copies.to_string());
            let is_copied = os::may_write(file.len())
                && os::is_mapped(file.as_ptr() as u64)
                && fs::write(&path, file).is_ok();
            let name = path.file_name().filter(|_| is_copied).unwrap_or_default();
            session.channel.send(
                Kind::Load,
                &[range.start, range.end - range.start],
                name.as_bytes(),
            );
            session.code.loaded.push((range, executable));
        }
    });
    status
}

unsafe extern "C-unwind" fn destroy(executable: u64) -> Status {
    session::with(|session| {
        let Code { loaded, sizes, .. } = &mut session.code;
        for (range, _) in loaded.extract_if(.., |(_, own)| *own == executable) {
            sizes.retain(|object, _| !range.contains(object));
            session.channel.send(Kind::Unload, &[range.start], &[]);
        }
    });
    // SAFETY: the argument is the caller's.
    unsafe { call!(EXECUTABLE_DESTROY(executable)) }
}

impl Code {
    /// How many bytes of a kernel's segment to record, with any `KEEP`, and whether this is its first
    /// launch. Only the metadata tells: a descriptor's size may be 0.
    pub fn segment_size(&mut self, object: u64, channel: &mut Channel) -> (u64, bool) {
        if let Some(&size) = self.sizes.get(&object) {
            return (size, false);
        }
        let home = self.loaded.iter().find(|(range, _)| range.contains(&object));
        let symbol = home.and_then(|&(_, executable)| symbol_of(executable, object));
        channel.send(
            Kind::Kernel,
            &[object, home.map_or(0, |(range, _)| range.start)],
            &symbol.unwrap_or_default(),
        );
        (*self.sizes.entry(object).or_insert(channel.answer()), true)
    }
}

fn symbol_of(executable: u64, object: u64) -> Option<Vec<u8>> {
    const KIND: u32 = 0;
    const NAME_LENGTH: u32 = 1;
    const NAME: u32 = 2;
    const KERNEL_OBJECT: u32 = 22;
    const KERNEL: u64 = 1;
    let mut symbols = Vec::<u64>::new();
    // SAFETY: the executable is not destroyed, no number has over 8 bytes, and the name has its length.
    unsafe {
        let number = |symbol: u64, attribute: u32| {
            let mut value = 0u64;
            call!(SYMBOL_INFO(symbol, attribute, &raw mut value));
            value
        };
        call!(ITERATE_SYMBOLS(executable, collect as *const c_void, &raw mut symbols));
        let symbol = symbols
            .into_iter()
            .find(|&it| number(it, KIND) == KERNEL && number(it, KERNEL_OBJECT) == object)?;
        let mut name = vec![0u8; number(symbol, NAME_LENGTH) as usize + 1];
        call!(SYMBOL_INFO(symbol, NAME, name.as_mut_ptr()));
        name.pop();
        Some(name)
    }
}
