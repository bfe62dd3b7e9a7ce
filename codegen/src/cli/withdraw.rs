//! `withdraw`.

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_text::some_of;

use super::args::Withdraw;
use super::terminal;
use crate::commands::withdraw::{self, Done, Error, LockState};

/// How many dependants are named before the rest are only counted.
const MAX_NAMED: usize = 20;

pub fn withdraw(options: &Withdraw) -> Result<ExitStatus> {
    let selection = options.library.selection();
    let done = match &options.reason {
        Some(reason) => withdraw::withdraw(&selection, &options.name, reason),
        None => withdraw::undo(&selection, &options.name),
    };
    let Done { name, dependants, lock } = match done {
        Ok(done) => done,
        // It has a form of its own.
        Err(Error::Library(error)) => return Err(error.into()),
        Err(error) => return Err(error.into()),
    };
    let verb = if options.undo { "restored" } else { "withdrew" };
    let mut out = format!("{verb} `{name}`\n");
    if !dependants.is_empty() {
        out += &format!(
            "these named it, and now go without it: {}\n",
            some_of(&dependants, MAX_NAMED)
        );
    }
    out += match lock {
        LockState::Absent => "next: commit skillbake.toml, then build or publish again\n",
        LockState::Matches => {
            "next: commit skillbake.toml and skillbake.lock, then build or publish again\n"
        }
        LockState::Differs => {
            "the library has other changes, which were not approved\nnext: review what `skillbake check --locked` names, then run `skillbake lock`\n"
        }
    };
    terminal::finish(&out)
}
