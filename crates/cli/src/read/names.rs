//! Demangles each name once: a library repeats its kernels for every target.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kernarg_core::names::Demangled;

/// Past this many bytes of text the cache starts afresh. Repeats lie close together in a file.
const CAPACITY: usize = 32 << 20;

#[derive(Default)]
pub struct Names(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    known: HashMap<String, Arc<Demangled>>,
    bytes: usize,
}

impl Names {
    pub fn demangle(&self, name: &str) -> Arc<Demangled> {
        if let Some(known) = self.lock().known.get(name) {
            return known.clone();
        }
        let demangled = Arc::new(Demangled::new(name));
        let params: usize = demangled.params.iter().flatten().map(String::len).sum();
        let mut cache = self.lock();
        if cache.bytes > CAPACITY {
            *cache = Cache::default();
        }
        cache.bytes += name.len() + demangled.name.len() + params;
        cache.known.insert(name.into(), demangled.clone());
        demangled
    }

    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
