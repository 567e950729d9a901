//! Claims the trace's path, so that no other file and no other command's trace is lost.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use kernarg_core::trace::MAGIC;

/// What a path holds.
#[derive(PartialEq)]
enum Occupant {
    Nothing,
    /// As `mktemp` leaves it.
    Empty,
    Trace,
    /// One that is being written.
    Busy,
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn occupant(path: &Path) -> io::Result<Occupant> {
    let foreign = || {
        io::Error::other(format!(
            "{} exists, and is no trace. Name another file with -o",
            path.display()
        ))
    };
    let facts = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Occupant::Nothing),
        facts => facts?,
    };
    if !facts.is_file() {
        return Err(foreign());
    }
    let (file, mut head) = (File::open(path)?, Vec::new());
    (&file).take(MAGIC.len() as u64).read_to_end(&mut head)?;
    match &head[..] {
        _ if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) => Ok(Occupant::Busy),
        [] => Ok(Occupant::Empty),
        MAGIC => Ok(Occupant::Trace),
        _ => Err(foreign()),
    }
}

/// A new file that only its owner can read, and that is locked while it is open.
pub fn create_private(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?;
    // Some network file systems have no locks. Ranks have their own names there too.
    let _ = file.try_lock();
    Ok(file)
}

/// Under mpirun or srun each rank gets its own name, and so does a command that finds another at work.
pub fn claim(wanted: &Path) -> io::Result<(PathBuf, File)> {
    let rank = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID", "RANK"]
        .iter()
        .find_map(|name| std::env::var(name).ok()?.parse::<u32>().ok());
    let mut path = rank
        .filter(|&rank| rank > 0)
        .map_or(wanted.into(), |rank| with_suffix(wanted, &format!(".rank{rank}")));
    let folder = File::open(
        path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")),
    )?;
    let _ = folder.lock();
    if occupant(&path)? == Occupant::Busy {
        path = with_suffix(&path, &format!(".{}", std::process::id()));
    }
    match occupant(&path)? {
        Occupant::Trace => {
            let old = with_suffix(&path, ".old");
            occupant(&old)?;
            fs::rename(&path, old)?;
        }
        Occupant::Empty => fs::remove_file(&path)?,
        Occupant::Nothing | Occupant::Busy => {}
    }
    create_private(&path).map(|file| (path, file))
}
