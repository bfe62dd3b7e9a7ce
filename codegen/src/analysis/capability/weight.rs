//! How much a capability should matter to a reviewer.

use crate::analysis::risk;

/// What honest skills almost never do.
const ATTACKS: [&str; 6] = [
    "gives a shell to another machine",
    "is a program under a document's name",
    "runs a program from a locked archive",
    "runs encoded text",
    "sends a credential",
    "sends the whole environment",
];

/// The gravest is the least, and so sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Attack,
    /// Any command may run, and nobody is asked.
    AnyCommand,
    /// A given command runs, and nobody is asked.
    Unasked,
    RiskyAct,
    Executable,
    /// A bare address, or a place where anyone can put a file.
    AnonymousHost,
    Credential,
    Tool,
    Package,
    File,
    Host,
}

impl Weight {
    /// It is read off the line, since a lock file has nothing else.
    pub fn of(line: &str) -> Self {
        let (label, object) = parts(line);
        match label {
            "tool grant" if object.ends_with(" (any command)") => Self::AnyCommand,
            "permission mode" if !matches!(object, "default" | "plan") => Self::AnyCommand,
            "hook" | "runs on load" => Self::Unasked,
            "executable" => Self::Executable,
            "credential" => Self::Credential,
            "tool grant" | "tool" | "permission mode" => Self::Tool,
            "installs" => Self::Package,
            "script" | "unreadable" => Self::File,
            "host" if risk::is_anonymous(object) => Self::AnonymousHost,
            "host" => Self::Host,
            _ if ATTACKS.contains(&label) => Self::Attack,
            _ => Self::RiskyAct,
        }
    }

    /// Whether it calls for a decision, where the others are what most skills do.
    #[cfg(feature = "cli")]
    pub fn is_dangerous(self) -> bool {
        self <= Self::AnonymousHost
    }
}

/// What a line says is done, and to what.
pub fn parts(line: &str) -> (&str, &str) {
    line.split_once(": ").unwrap_or((line, ""))
}
