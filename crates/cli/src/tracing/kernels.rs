//! The code objects that a process has loaded, from the recorder's copies.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use kernarg_core::input::{Examined, Summary};
use kernarg_core::link::Side;
use kernarg_core::{Input, Kernel, Selection};
use kernarg_native::Paths;

pub struct CodeObject {
    pub range: Range<u64>,
    /// `None` if the recorder could not make one.
    pub copy: Option<PathBuf>,
}

impl CodeObject {
    /// The kernel whose descriptor has this symbol, or why it cannot be read.
    pub fn kernel(&self, symbol: &str) -> Result<Side, String> {
        let copy = self.copy.as_ref().ok_or("its code object could not be copied to TMPDIR")?;
        let input = Input::open(Paths::open(copy).map_err(|error| error.to_string())?)
            .map_err(|error| error.to_string())?;
        let is_it = |kernel: &Kernel| {
            kernel.symbol.as_deref().unwrap_or(&kernel.name) == symbol || kernel.name == symbol
        };
        let named = |name: &str| {
            let objects = input
                .objects::<Examined>(&Selection { is_exact: true, ..Selection::kernel(name) })
                .flatten();
            let mut sides = objects.flat_map(|it| {
                it.kernels
                    .into_iter()
                    .map(move |kernel| Side::new(kernel.into(), it.info.target.clone()))
            });
            sides.find(|side| is_it(&side.kernel))
        };
        // Hand-written metadata may give the symbol any name.
        let searched = || {
            let mut all = input
                .objects::<Summary>(&Selection::default())
                .flatten()
                .flat_map(|object| object.kernels);
            named(&all.find(|kernel| is_it(kernel))?.name)
        };
        named(symbol.strip_suffix(".kd").unwrap_or(symbol))
            .or_else(searched)
            .ok_or_else(|| "its code object has no readable metadata for it".into())
    }
}

impl Drop for CodeObject {
    fn drop(&mut self) {
        self.copy.iter().for_each(|path| drop(fs::remove_file(path)));
    }
}
