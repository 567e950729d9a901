use kernarg_hsa::{Geometry, Launch, Options, Runtime, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Runtime::load()?.device(0)?;
    // void ask(u64 function) { __ockl_call_host_function(function, 2, 3, 0, 0, 0, 0, 0); }
    let kernel = device.load_kernel(&std::fs::read("ask.hsaco")?, "ask")?;
    let mut queue = device.queue()?;
    let function = queue.register(|[a, b, ..]| [a + b, a * b]);

    let launch = Launch::new(Geometry::new(&[1], &[1])?, vec![Value::Pointer(function)]);
    // SAFETY: the kernel touches no memory.
    unsafe { queue.launch(&kernel, &launch, Options::default())? };
    Ok(())
}
