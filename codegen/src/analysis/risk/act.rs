//! A risky act, and its kinds.

use std::ops::Range;

/// Something that a skill does, or tells a model to do.
pub struct Act {
    pub kind: Kind,
    pub span: Range<usize>,
    /// What it is, as in "this runs a download".
    pub does: &'static str,
    /// The host or the file that it concerns, if it names one.
    pub object: String,
    /// Whether honest skills almost never do it.
    pub is_hostile: bool,
    /// Whether no rule reports it: it is slight, or the text around it forbids it, quotes it or
    /// teaches about it.
    pub is_excused: bool,
}

/// What sort of act it is. Each has a rule of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    RemoteCode,
    ObfuscatedCode,
    CredentialAccess,
    HiddenInstruction,
    Persistence,
    BroadToolGrant,
}
