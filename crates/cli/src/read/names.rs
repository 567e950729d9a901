//! Demangles each name once: a library repeats its kernels for every target.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use kernarg_core::names::Demangled;

/// Past this many bytes of text the cache starts afresh. Repeats lie close together in a file.
const CAPACITY: usize = 12 << 20;

#[derive(Default)]
pub struct Names(RwLock<Cache>);

#[derive(Default)]
struct Cache {
    known: HashMap<String, Arc<Demangled>>,
    bytes: usize,
}

impl Names {
    pub fn demangle(&self, name: &str) -> Arc<Demangled> {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).known.get(name) {
            return known.clone();
        }
        let demangled = Arc::new(Demangled::new(name));
        let params: usize = demangled.params.iter().flatten().map(String::len).sum();
        let mut cache = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if cache.bytes > CAPACITY {
            *cache = Cache::default();
        }
        cache.bytes += name.len() + demangled.name.len() + params;
        cache.known.insert(name.into(), demangled.clone());
        demangled
    }
}
