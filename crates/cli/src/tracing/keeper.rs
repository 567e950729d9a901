//! Writes what `--keep-buffers` keeps into the trace, within its limits.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use kernarg_core::limits;
use kernarg_core::trace::{Kept, KeptMemory, Record};

use super::file::TraceFile;

const PIECE: usize = 1 << 20;

pub struct Keeper {
    most: u64,
    used: u64,
    /// The launches whose memory was asked for.
    asked: u64,
    kept: Vec<u64>,
    pieces: usize,
    /// By their copies in the folder, the code objects that are written.
    code: HashMap<PathBuf, Range<usize>>,
    /// Each reason why launches were not kept, with the first of them and their number.
    missed: Vec<(String, u64, usize)>,
}

fn launches(first: u64, count: usize) -> String {
    if count == 1 {
        format!("launch {first}")
    } else {
        format!("launch {first} and {} more", count - 1)
    }
}

impl Keeper {
    /// Leaves half of the file to launches.
    pub fn new(file_size: u64) -> Self {
        let (kept, code, missed) = Default::default();
        Self {
            most: limits::TRACE_KEPT.max.min(file_size / 2),
            used: 0,
            asked: 0,
            kept,
            pieces: 0,
            code,
            missed,
        }
    }

    pub fn has_code(&self, copy: &Path) -> bool {
        self.code.contains_key(copy)
    }

    /// Sets aside room for one more launch.
    pub fn reserve(&mut self, size: u64) -> Result<(), String> {
        if self.asked == limits::TRACE_KEPT_LAUNCHES.max {
            return Err(format!("a trace keeps at most {} launches", self.asked));
        }
        if self.used.saturating_add(size) > self.most {
            return Err(format!(
                "this trace keeps at most {} KiB of code and buffers",
                self.most >> 10
            ));
        }
        self.used += size;
        self.asked += 1;
        Ok(())
    }

    pub fn miss(&mut self, launch: u64, cause: String) {
        match self.missed.iter_mut().find(|known| known.0 == cause) {
            Some((.., count)) => *count += 1,
            None => self.missed.push((cause, launch, 1)),
        }
    }

    fn write(&mut self, file: &mut TraceFile, bytes: &[u8]) -> Range<usize> {
        let first = self.pieces;
        for piece in bytes.chunks(PIECE) {
            self.pieces += usize::from(file.write(&Record::Piece(piece)));
        }
        first..self.pieces
    }

    /// `code` is what lies at `copy`.
    pub fn keep(
        &mut self,
        file: &mut TraceFile,
        launch: u64,
        (copy, code): (&Path, &[u8]),
        memory: Vec<KeptMemory<&[u8]>>,
    ) {
        let written = self.code.get(copy).cloned();
        let rest = Kept { launch, code: if written.is_some() { &[][..] } else { code }, memory };
        let Ok(mut kept) =
            rest.try_map(|bytes| Ok::<_, std::convert::Infallible>(self.write(file, bytes)));
        kept.code = self.code.entry(copy.into()).or_insert(kept.code).clone();
        match file.write(&Record::Kept(kept)) {
            true => self.kept.push(launch),
            false => self.miss(launch, "it has too many variables".into()),
        }
    }

    /// What the trace's reader should know.
    pub fn notes(&self) -> Vec<String> {
        let missed = self.missed.iter().map(|(cause, first, times)| {
            format!("the buffers of {} were not kept: {cause}", launches(*first, *times))
        });
        let kept = self.kept.first().map(|first| {
            format!("it holds the code and the buffers' contents of {}. `kernarg run TRACE --launch N` repeats one", launches(*first, self.kept.len()))
        });
        kept.into_iter().chain(missed).collect()
    }
}
