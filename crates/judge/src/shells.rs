//! Reads a command line with the grammar of its shell.

use super::project::Project;
use super::reader::{Grammar, Grammars, Reader, Script};
use super::{bash, powershell};

/// The work that one command may cause.
const BUDGET: usize = 320 << 10;
const GRAMMARS: Grammars = Grammars { bash: bash::read, powershell: powershell::read };

#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Bash,
    PowerShell,
    /// One of the two. What either would do is judged.
    Either,
}

pub fn read(project: &Project, shell: Shell, folder: &str, command: &str) -> Script {
    let read_with = |budget, read: Grammar| {
        let mut reader = Reader::new(project, GRAMMARS, budget);
        reader.enter(folder);
        read(&mut reader, command);
        reader.finish()
    };
    let (mut script, is_spent) = match shell {
        Shell::PowerShell => read_with(BUDGET, powershell::read),
        Shell::Bash | Shell::Either => read_with(BUDGET, bash::read),
    };
    if is_spent {
        // What follows the costly part still gets a look.
        script.extend(read_with(BUDGET / 4, bash::read_roughly).0);
    } else if shell == Shell::Either {
        let (other, is_spent) = read_with(BUDGET, powershell::read);
        if is_spent || other.unclear.is_none() && script.unclear == Some(bash::INVALID) {
            script.unclear = other.unclear;
        }
        script.extend(other);
    }
    script
}
