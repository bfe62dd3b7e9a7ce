//! How a client treats what a server gives it, as was seen by running each.

use skillbake_catalog::paging::Limit;

#[derive(Clone, Copy)]
pub struct Habits {
    pub limit: Limit,
    pub prompting: Prompting,
}

/// How a client turns the words after a slash command into a prompt's arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Prompting {
    /// It asks the user for each argument, or nothing is known.
    AsDeclared,
    /// It gives each argument one word, and drops the rest.
    WordByWord,
    /// It gives all the words to an argument if that is required, and else drops them.
    OnlyRequired,
    /// It asks with `$1`, and treats the answer as a template that it fills in.
    Template,
}

/// By how a client's own name starts.
const KNOWN: [(&str, Limit, Prompting); 5] = [
    ("claude-code", Limit::Usual, Prompting::WordByWord),
    ("gemini-cli", Limit::Usual, Prompting::OnlyRequired),
    ("opencode", Limit::Usual, Prompting::Template),
    ("copilot", Limit::Small, Prompting::AsDeclared),
    ("github-copilot", Limit::Small, Prompting::AsDeclared),
];

impl Habits {
    /// `name` is from the client's `clientInfo`, or its `User-Agent`.
    pub fn of(name: &str) -> Self {
        match KNOWN.iter().find(|(start, ..)| name.starts_with(start)) {
            Some(&(_, limit, prompting)) => Self { limit, prompting },
            None => Self { limit: Limit::Usual, prompting: Prompting::AsDeclared },
        }
    }
}
