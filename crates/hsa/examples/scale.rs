use std::time::Duration;

use kernarg_hsa::{Geometry, Launch, Options, Runtime, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Runtime::load()?.device(0)?;
    // extern "C" __global__ void scale(float factor, float *values)
    let kernel = device.load_kernel(&std::fs::read("scale.hsaco")?, "scale")?;
    let values = device.upload(&1.5f32.to_le_bytes().repeat(1024))?;

    let arguments = vec![Value::Bytes(2f32.to_le_bytes().into()), Value::Pointer(values.address())];
    let launch = Launch::new(Geometry::new(&[1024], &[256])?, arguments);
    let options = Options::default().timeout(Duration::from_secs(5));
    // SAFETY: each of the 1,024 work-items touches one float of `values`.
    let completed = unsafe { device.queue()?.launch(&kernel, &launch, options)? };

    assert_eq!(values.to_vec()?, 3f32.to_le_bytes().repeat(1024));
    println!("{:?} on {}", completed.duration, device.name);
    Ok(())
}
