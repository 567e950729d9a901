//! The command's side of a trace: it starts the program, judges what the recorders in its processes
//! tell, and writes the file.

mod file;
mod folder;
mod journal;
mod keeper;
mod kernels;
mod output_path;
mod process;
mod program;
mod report;
mod stacks;

use std::thread;
use std::time::Duration;

use crate::commands::trace::Args;
use crate::failure::Failure;
use file::TraceFile;
use folder::Folder;
use journal::Journal;
use program::Program;

pub fn run(args: &Args) -> Result<u8, Failure> {
    let mut folder = Folder::new(args.stop).map_err(|error| {
        Failure::of_input(
            "cannot set up the recorder",
            format!("{error}. Point TMPDIR at a folder with room"),
        )
    })?;
    Program::check(&args.program[0])?;
    let size = u64::from(args.max_size) << 20;
    let keeper = args.keep_buffers.then(|| keeper::Keeper::new(size));
    let mut journal = Journal::new(
        TraceFile::create(&args.output, size)?,
        args.kernel.clone(),
        args.stop,
        keeper,
    );
    let mut program = Program::start(&args.program, &folder.recorder())?;
    // A recorder waits for an answer at each kernel's first launch, and with these options at every
    // launch.
    let pause = Duration::from_micros(if args.stop || args.keep_buffers { 20 } else { 1000 });
    let mut idle = 0u32;
    let status = loop {
        let status = program.status();
        let is_busy = folder.drain(&mut journal, status.is_some());
        journal.file.flush();
        if let Some(status) = status {
            break status;
        }
        if journal.has_stopped {
            program.kill();
        }
        idle = if is_busy { 0 } else { idle.saturating_add(1) };
        thread::sleep(if idle < 1000 { pause } else { Duration::from_millis(4) });
    };
    folder.finish(&mut journal);
    let has_stopped = journal.has_stopped;
    let file = journal.finish();
    let is_faulty = report::print(&file, has_stopped);
    Ok(if has_stopped {
        1
    } else if status != 0 {
        status
    } else {
        is_faulty.into()
    })
}
