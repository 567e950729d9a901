//! The traced program, whose input, output, signals and exit code stay its own.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::failure::Failure;
use crate::launch::interrupt::is_ignored;

pub struct Program {
    child: Child,
    signals: SignalsInfo<WithRawSiginfo>,
}

fn refusal(program: &OsStr, cause: impl std::fmt::Display) -> Failure {
    Failure::of_input(&program.to_string_lossy(), format!("cannot run it: {cause}"))
}

impl Program {
    /// A slip in the name must not cost the last trace.
    pub fn check(program: &OsStr) -> Result<(), Failure> {
        let path = env::var_os("PATH").unwrap_or_default();
        let exists = match Path::new(program).components().count() {
            1 => env::split_paths(&path).any(|folder| folder.join(program).is_file()),
            _ => Path::new(program).is_file(),
        };
        exists.then_some(()).ok_or_else(|| refusal(program, "no such program"))
    }

    pub fn start(words: &[OsString], recorder: &Path) -> Result<Self, Failure> {
        // A handler ends at exec, where an ignored signal would stay ignored.
        let caught = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ]
            .into_iter()
            .filter(|&it| !is_ignored(it));
        let signals = SignalsInfo::new(caught).map_err(|error| refusal(&words[0], error))?;
        let mut tools = env::var_os("HSA_TOOLS_LIB").filter(|it| !it.is_empty()).map_or(
            OsString::new(),
            |mut others| {
                others.push(" ");
                others
            },
        );
        tools.extend([OsStr::new("\""), recorder.as_os_str(), OsStr::new("\"")]);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("HSA_TOOLS_LIB", tools);
        // Or ROCr passes over its tools while a rocprofiler-sdk tool is active.
        const BESIDE_PROFILER: &str = "HSA_TOOLS_ROCPROFILER_V1_TOOLS";
        command.env(BESIDE_PROFILER, env::var_os(BESIDE_PROFILER).unwrap_or("1".into()));
        Ok(Self { child: command.spawn().map_err(|error| refusal(&words[0], error))?, signals })
    }

    /// As a shell gives it, once the program has ended. Until then, passes on signals.
    #[expect(unsafe_code, reason = "std can send only SIGKILL")]
    pub fn status(&mut self) -> Option<u8> {
        match self.child.try_wait() {
            Ok(None) => {}
            Ok(Some(status)) => {
                return Some(
                    status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8
                );
            }
            Err(_) => return Some(1),
        }
        // The terminal's own signals reach the program by themselves.
        for info in
            self.signals.pending().filter(|info| info.si_code <= 0 && info.si_signo != SIGXFSZ)
        {
            // SAFETY: it takes only numbers, and the child has not been reaped.
            unsafe { libc::kill(self.child.id() as i32, info.si_signo) };
        }
        None
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }
}
