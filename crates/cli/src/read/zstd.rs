//! The C zstd decoder, about three times as fast as the core's own.

use std::sync::{LazyLock, Mutex, mpsc};

use kernarg_core::Zstd;

/// How many large bundles are expanded at once, however many cores there are.
pub const LANES: usize = 2;

#[derive(Default)]
pub struct Libzstd {
    decoder: zstd::bulk::Decompressor<'static>,
    /// Fresh pages cost more than decoding into them.
    spare: Vec<u8>,
}

impl Zstd for Libzstd {
    fn expand(&mut self, frame: &[u8], size: usize) -> Result<Vec<u8>, String> {
        // The decoder would take what follows the frame for another one.
        let length = zstd::zstd_safe::find_frame_compressed_size(frame)
            .map_err(zstd::zstd_safe::get_error_name)?;
        let spare = Some(std::mem::take(&mut self.spare)).filter(|spare| spare.capacity() >= size);
        let mut expanded = spare.unwrap_or_default();
        expanded.clear();
        // Room that is never written takes no memory, and lets the next bundle fit.
        let room = if expanded.capacity() == 0 { size.next_power_of_two() } else { size };
        expanded.try_reserve_exact(room).map_err(|error| error.to_string())?;
        let done = self.decoder.decompress_to_buffer(&frame[..length], &mut expanded);
        if done.map_err(|error| error.to_string())? > size {
            return Err("it is larger than its header says".into());
        }
        Ok(expanded)
    }

    fn reclaim(&mut self, buffer: Vec<u8>) {
        self.spare = buffer;
    }
}

/// The decoders that all threads share for large bundles. They outlast a read, since the allocator
/// would hold on to their buffers while the next read made its own.
pub static SHARED: LazyLock<Lanes> = LazyLock::new(Lanes::new);

/// Frees their buffers, for a command that needs memory after its last read.
pub fn release_decoders() {
    (0..LANES).for_each(|_| SHARED.with(|zstd| *zstd = Libzstd::default()));
}

pub struct Lanes {
    free: Mutex<mpsc::Receiver<Libzstd>>,
    give_back: mpsc::Sender<Libzstd>,
}

impl Lanes {
    fn new() -> Self {
        let (give_back, free) = mpsc::channel();
        (0..LANES).for_each(|_| drop(give_back.send(Libzstd::default())));
        Self { free: Mutex::new(free), give_back }
    }

    /// Waits until a decoder is free.
    pub fn with<T>(&self, work: impl FnOnce(&mut Libzstd) -> T) -> T {
        let free = self.free.lock().ok().and_then(|free| free.recv().ok());
        work(&mut Loan { zstd: free.unwrap_or_default(), lanes: self }.zstd)
    }
}

/// Goes back even after a panic, or the other threads would wait for ever.
struct Loan<'a> {
    zstd: Libzstd,
    lanes: &'a Lanes,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        drop(self.lanes.give_back.send(std::mem::take(&mut self.zstd)));
    }
}
