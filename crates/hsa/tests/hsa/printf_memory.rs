//! The kind of memory that the printf buffer is, as the runtime reports it.

use std::ffi::c_void;
use std::{fs, ptr, sync::Mutex};

use kernarg_hsa::Options;

use crate::support::*;

/// `hsa_amd_pointer_info_t`, as far as `global_flags`.
#[repr(C)]
#[derive(Default)]
struct PointerInfo {
    size: u32,
    kind: u32,
    agent_address: u64,
    host_address: u64,
    bytes: u64,
    user_data: u64,
    owner: u64,
    global_flags: u32,
}

fn pointer_info(address: u64) -> PointerInfo {
    type Null = *const c_void;
    type Query = unsafe extern "C" fn(u64, *mut PointerInfo, Null, Null, Null) -> u32;
    let mut info = PointerInfo { size: size_of::<PointerInfo>() as u32, ..Default::default() };
    // SAFETY: this is the loaded runtime, and the function is as its header declares.
    unsafe {
        let runtime = libloading::Library::new("libhsa-runtime64.so.1").unwrap();
        let query = runtime.get::<Query>(b"hsa_amd_pointer_info").unwrap();
        assert_eq!(query(address, &mut info, ptr::null(), ptr::null(), ptr::null()), 0);
    }
    info
}

#[test]
fn the_printf_buffer_is_coarse_grained_memory_of_the_host() {
    const COARSE_GRAINED: u32 = 4;
    on(&[testbed::Device::emulated("gfx900").switch("ATOMICS", "off")], |device| {
        let code = testbed::compile("printf_slot.hip", "gfx900", 5, &["-mprintf-kind=buffered"]);
        let kernel = device.load_kernel(&fs::read(code).unwrap(), "where").unwrap();
        let text = Mutex::new(String::new());
        let keep = |_, bytes: &[u8]| {
            text.lock().unwrap().push_str(str::from_utf8(bytes).unwrap());
            Ok(())
        };
        let mut queue = device.queue().unwrap();
        let mut launch = single(Vec::new());
        launch.hostcall = kernarg_hsa::Hostcall::Off;
        run_with(&mut queue, &kernel, &launch, Options::default().output(&keep)).unwrap();

        let buffer = pointer_info(text.into_inner().unwrap().parse().unwrap());
        assert_eq!(buffer.global_flags, COARSE_GRAINED);
        assert_ne!(buffer.owner, pointer_info(device.allocate(1).unwrap().address()).owner);
    });
}
