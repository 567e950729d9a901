//! The host's call stacks, as functions and lines.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::Loader;
use kernarg_core::names::Demangled;
use kernarg_render::plain::fit_middle;

const MOST_FRAMES: usize = 12;
/// Their frames say only that a launch or a free went through them.
const RUNTIMES: [&str; 4] = ["libkernarg_recorder", "libhsa-runtime", "libamdhip", "libomptarget"];

/// The code of a program or a library, in one process.
pub struct Module {
    pub range: Range<u64>,
    pub bias: u64,
    pub path: PathBuf,
}

#[derive(Default)]
pub struct Symbols(HashMap<PathBuf, Option<Loader>>);

/// A trace names no folder.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Symbols {
    /// A title and a line for each frame, or nothing if there is none.
    pub fn lines(&mut self, title: &str, stack: &[u64], modules: &[Module]) -> Vec<String> {
        let located = stack.iter().filter_map(|&address| {
            Some((address, modules.iter().rfind(|it| it.range.contains(&address))?))
        });
        let own = located.skip_while(|(_, module)| {
            RUNTIMES.iter().any(|it| file_name(&module.path).starts_with(it))
        });
        let mut lines: Vec<_> =
            own.take(MOST_FRAMES).map(|(address, module)| self.frame(address, module)).collect();
        lines.truncate(
            lines
                .iter()
                .position(|line| line.starts_with("  main at "))
                .map_or(MOST_FRAMES, |at| at + 1),
        );
        lines.splice(..0, (!lines.is_empty()).then(|| title.to_owned()));
        lines
    }

    fn frame(&mut self, address: u64, module: &Module) -> String {
        // A return address may belong to the line after the call.
        let offset = address.wrapping_sub(module.bias).wrapping_sub(1);
        let loader = self
            .0
            .entry(module.path.clone())
            .or_insert_with(|| Loader::new(&module.path).ok())
            .as_ref();
        let source = loader
            .and_then(|loader| loader.find_location(offset).ok()?)
            .and_then(|it| Some(format!("{}:{}", file_name(it.file?.as_ref()), it.line?)));
        let function = loader
            .and_then(|loader| loader.find_symbol(offset))
            .map(|name| fit_middle(&Demangled::new(name).name, 100) + " at ");
        format!(
            "  {}{}",
            function.unwrap_or_default(),
            source.unwrap_or_else(|| format!("{}+{offset:#x}", file_name(&module.path)))
        )
    }
}
