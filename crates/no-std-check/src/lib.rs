//! Checked alone, for wasm32. If `std` is linked anywhere below, its panic handler clashes with
//! this one.
#![no_std]

pub use kernarg_core::Layout;

#[cfg(target_arch = "wasm32")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
