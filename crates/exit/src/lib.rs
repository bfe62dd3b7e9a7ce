//! What a command's exit status means, for `skillbake` and for a server alike.

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    /// It did its work, and found nothing wrong.
    Success = 0,
    /// It ran, and found a violation or refused a call.
    Failure = 1,
    /// It could not run.
    Error = 2,
}

impl ExitStatus {
    /// The last line of a `--help`.
    pub const HELP: &str = "Exit status: 0 done, 1 refused or found a fault, 2 could not run.";

    /// The status of a check that ran to its end.
    pub fn of_check(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Failure }
    }
}

impl From<ExitStatus> for std::process::ExitCode {
    fn from(status: ExitStatus) -> Self {
        Self::from(status as u8)
    }
}
