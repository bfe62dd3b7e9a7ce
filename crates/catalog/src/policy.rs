//! A policy as the compiler hands it to the server, and the tools that come with one.

use serde::{Deserialize, Serialize};

use crate::schema::{Kind, Param, Spec};

/// A checked policy.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Policy {
    /// By tier, and within one in the config's order.
    pub rules: Vec<Rule>,
    /// What must go with a change.
    pub requirements: Vec<Requirement>,
    /// If set, any other program is tier 1.
    pub allow_commands: Option<Vec<String>>,
}

/// One rule.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Rule {
    /// Its name in verdicts and records.
    pub id: String,
    /// 0 blocks, 1 asks, 2 suggests, 3 informs.
    pub tier: u8,
    /// What it concerns of its paths.
    pub operations: Vec<Operation>,
    /// Globs in lower case, each for a file or for a folder and all below it. One starts at the
    /// project's root unless it starts with `**/`, `/` or `~/`.
    pub paths: Vec<String>,
    /// Commands, as words: a program, then flags and operands.
    pub commands: Vec<Vec<String>>,
    /// Why.
    pub reason: String,
    /// What to do instead.
    pub remediation: Option<String>,
    /// The harm to users, to the system and to the business.
    pub impacts: [Option<String>; 3],
}

/// What must go with a change to some files.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Requirement {
    /// The tier of leaving it unmet.
    pub tier: u8,
    /// Globs, as in [`Rule::paths`].
    pub when_changed: Vec<String>,
    /// Each of these must match a changed file too.
    pub also_changed: Vec<String>,
    /// Text that the summary must hold.
    pub summary_contains: Option<String>,
    /// Why.
    pub reason: Option<String>,
}

/// What is done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Operation {
    Read,
    Write,
    Delete,
    Execute,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Delete, Self::Execute];
    /// Their names, in that order.
    pub const NAMES: [&str; 4] = ["read", "write", "delete", "execute"];

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// The tier that a Markdown heading such as `## TIER-1: Ask first` opens.
pub fn tier_heading(line: &str) -> Option<usize> {
    let heading = line
        .strip_prefix("## ")?
        .trim_start_matches(|c: char| !c.is_ascii_alphabetic())
        .to_ascii_uppercase();
    let number = heading.strip_prefix("TIER")?.trim_start_matches(['-', ' ', '_']);
    number.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

const fn tool(
    name: &'static str,
    title: &'static str,
    description: &'static str,
    params: &'static [Param],
) -> Spec<'static> {
    Spec { name, title, description, params, read_only: true }
}

const FILE_PATH: &str = "Absolute, or from the project's root";

/// The tools of a library that has a policy.
pub const TOOLS: [Spec<'_>; 7] = [
    tool(
        "validate_operation",
        "Check a file operation",
        "Ask the policy before you read, write, delete or execute a file. TIER-0 blocks, TIER-1 needs the user's approval, TIER-2 suggests, TIER-3 informs.",
        &[
            Param::required("operation", Kind::Choice(&Operation::NAMES), "What you mean to do"),
            Param::required("filePath", Kind::Text, FILE_PATH),
            Param::optional(
                "content",
                Kind::Text,
                "What you mean to write, to be scanned for secrets",
            ),
        ],
    ),
    tool(
        "validate_path",
        "Check a path",
        "Normalise a path, and learn whether it leaves the project and which rules cover it.",
        &[Param::required("path", Kind::Text, FILE_PATH)],
    ),
    tool(
        "validate_command",
        "Check a shell command",
        "Ask the policy before you run a shell command. Also returns the command safely quoted.",
        &[Param::required("command", Kind::Text, "The whole command line")],
    ),
    tool(
        "scan_secrets",
        "Scan for secrets",
        "Find credentials in text before you write, commit or send it. Returns their places and kinds.",
        &[Param::required("content", Kind::Text, "The text")],
    ),
    tool(
        "read_governance",
        "Read the rules",
        "Read this project's rules, which outrank every skill. Do so before you change anything.",
        &[
            Param::optional(
                "tier",
                Kind::Choice(&["TIER-0", "TIER-1", "TIER-2", "TIER-3"]),
                "Only this tier",
            ),
            Param::optional("page", Kind::Integer(1, u32::MAX), "The page of a long text"),
        ],
    ),
    tool(
        "read_audit_log",
        "Read the audit log",
        "Read the records of this server's latest calls, newest first.",
        &[
            Param::optional(
                "limit",
                Kind::Integer(1, 1000),
                "The most records to return; 20 by default",
            ),
            Param::optional("tool", Kind::Text, "Only this tool's or skill's"),
            Param::optional(
                "outcome",
                Kind::Choice(&["ok", "redacted", "refused", "denied"]),
                "Only with this outcome",
            ),
        ],
    ),
    tool(
        "iteration_complete",
        "Check finished work",
        "Call when a piece of work is done, to learn whether the policy asks for anything more.",
        &[
            Param::required("changedFiles", Kind::List, "Every file that you changed"),
            Param::required("summary", Kind::Text, "What you did"),
        ],
    ),
];
