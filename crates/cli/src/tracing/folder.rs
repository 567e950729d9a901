//! The private folder in which each traced process leaves its ring and its code objects.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use kernarg_trace::Ring;
use kernarg_trace::record::{self, Record};
use tempfile::TempDir;

use super::journal::Journal;
use super::process::Process;

pub struct Folder {
    folder: TempDir,
    _alive: File,
    attached: Vec<(File, Ring, Process)>,
    has_met_runtime: bool,
    records: Vec<u8>,
    rounds: u64,
}

impl Folder {
    pub fn new(stops: bool) -> io::Result<Self> {
        if kernarg_trace::RECORDER.is_empty() {
            return Err(io::Error::other("this build has none, since it is not for glibc"));
        }
        let folder = tempfile::Builder::new()
            .prefix("kernarg-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir()?;
        let alive = File::create(folder.path().join(record::ALIVE))?;
        alive.lock()?;
        if stops {
            File::create(folder.path().join(record::STOP))?;
        }
        let this = Self {
            folder,
            _alive: alive,
            attached: Vec::new(),
            has_met_runtime: false,
            records: Vec::new(),
            rounds: 0,
        };
        fs::write(this.recorder(), kernarg_trace::RECORDER)?;
        Ok(this)
    }

    pub fn recorder(&self) -> PathBuf {
        self.folder.path().join("libkernarg_recorder.so")
    }

    fn attach(&mut self, journal: &mut Journal) {
        let paths =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for path in paths.filter(|path| {
            path.extension().is_some_and(|it| it == record::RING || it == record::FAILED)
        }) {
            self.has_met_runtime = true;
            let pid = path
                .file_name()
                .and_then(|name| name.to_str()?.split('-').next()?.parse().ok())
                .unwrap_or(0);
            let opened = File::options()
                .read(true)
                .write(true)
                .open(&path)
                .and_then(|file| Ok((Ring::open(&file)?, file)));
            match opened {
                Ok((ring, file)) => self.attached.push((file, ring, Process::new(pid, self.folder.path()))),
                Err(_) if path.extension().is_some_and(|it| it == record::RING) => continue,
                Err(_) => journal.gap("the recorder failed in a process, as when TMPDIR is full or file sizes are limited"),
            }
            let _ = fs::remove_file(path);
        }
    }

    /// Judges all that has been recorded, and says whether there was any.
    pub fn drain(&mut self, journal: &mut Journal, is_last: bool) -> bool {
        let looks_around = is_last || self.rounds.is_multiple_of(8);
        self.rounds += 1;
        if looks_around {
            self.attach(journal);
        }
        let (records, mut is_busy) = (&mut self.records, false);
        self.attached.retain_mut(|(file, ring, process)| {
            let has_ended = looks_around && file.try_lock().is_ok();
            ring.peek(records);
            let mut rest = &records[..];
            if let Some(answer) = std::iter::from_fn(|| Record::take(&mut rest))
                .map(|record| process.take(&record, journal))
                .last()
            {
                is_busy = true;
                if journal.has_stopped {
                    journal.file.flush();
                }
                ring.finish(records.len(), answer);
            }
            !has_ended
        });
        is_busy
    }

    /// After the program has ended.
    pub fn finish(self, journal: &mut Journal) {
        if self.attached.iter().any(|(.., process)| process.has_queue) && !journal.has_stopped {
            journal.gap(
                "a process that the program started was still using the GPU when the program ended",
            );
        }
        if journal.launches == 0 {
            journal.gap(match self.has_met_runtime {
                true => "no launch was seen, though the program started AMD's HSA runtime. It may have ended before its first, or found no GPU",
                false => "no launch was seen, and no process started AMD's HSA runtime with the recorder in it. The program may use no AMD GPU, \
                    have found none, drive it without that runtime, run in a container, or clear HSA_TOOLS_LIB. TMPDIR must not be noexec",
            });
        }
    }
}
