//! The records that describe a compiled library, and the way in to them.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::blob::{Blob, Flag, Header, Int, List, Span};
use crate::names;
use crate::secrets::Scanner;

/// A compiled library. The compiler generates one as `static CATALOG`.
pub struct Catalog {
    /// All content and records.
    pub blob: Blob<'static>,
    /// From [`names::key`] to an index into [`Catalog::skills`]. The keys are hashes, because
    /// string keys would each cost a relocation at start-up.
    pub names: phf::Map<u64, u32>,
}

impl Catalog {
    /// The record that leads to all others. It follows the header.
    pub fn root(&self) -> &'static Root {
        bytemuck::from_bytes(&self.blob.0[size_of::<Header>()..][..size_of::<Root>()])
    }

    /// Every skill, sorted by name.
    pub fn skills(&self) -> &'static [Skill] {
        self.blob.list(self.root().skills)
    }

    /// The index of the skill with this name, `-` and `_` counted equal.
    pub fn find(&self, name: &str) -> Option<usize> {
        let index = *self.names.get(&names::key(name))? as usize;
        names::same(self.str(self.skills()[index].name), name).then_some(index)
    }

    /// The secret scanner, in-house formats included.
    pub fn scanner(&self) -> Scanner<'static> {
        Scanner::new(self.blob.bytes(self.root().secrets))
    }

    /// The text of a span.
    pub fn str(&self, span: Span) -> &'static str {
        self.blob.str(span)
    }

    /// The indexes in a list.
    pub fn indexes(&self, list: List<Int>) -> impl ExactSizeIterator<Item = usize> + use<> {
        self.blob.list(list).iter().map(|index| index.get())
    }
}

/// What holds for the whole library.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Root {
    /// The server's name.
    pub name: Span,
    /// The library's version.
    pub version: Span,
    /// The library's digest.
    pub digest: Span,
    /// The author's instructions.
    pub instructions: Span,
    /// The name of a [`ToolsMode`].
    pub tools: Span,
    /// Whether a secret in a call is redacted, rather than refused.
    pub redact: Flag,
    /// The secret scanner's tables.
    pub secrets: Span,
    /// Every skill, sorted by name.
    pub skills: List<Skill>,
}

/// One skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Skill {
    /// Its tool's name.
    pub name: Span,
    /// Its title, for people.
    pub title: Span,
    /// What it is for.
    pub description: Span,
    /// Its category, or nothing.
    pub category: Span,
    /// Its topic tags.
    pub tags: List<Span>,
    /// Its digest, as in the lock file.
    pub digest: Span,
    /// The layer that it came from.
    pub layer: Int,
    /// Its folder inside that layer.
    pub path: Span,
    /// Whether only the user may invoke it, through its prompt.
    pub user_only: Flag,
    /// Whether it is listed as a tool in every mode but `single`.
    pub pinned: Flag,
    /// Whether it bundles something to run.
    pub has_scripts: Flag,
    /// Its entry in `tools/list`, as JSON.
    pub tool: Span,
    /// The fixed part of its execution prompt, escaped for a JSON string.
    pub prompt: Span,
    /// The `toolUse` object of a reply, as JSON.
    pub tool_use: Span,
    /// The frontmatter of `SKILL.md` as served, as JSON.
    pub frontmatter: Span,
    /// Its files: `SKILL.md`, then the others by path.
    pub files: List<File>,
    /// The skills that it needs, those that its phases name included.
    pub dependencies: List<Int>,
    /// The skills that need it.
    pub dependants: List<Int>,
    /// Its phases, in order.
    pub phases: List<Phase>,
}

/// One phase of a skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Phase {
    /// Its name.
    pub name: Span,
    /// The skill that it stands for, if any.
    pub skill: Int,
    /// Its prompt, or what follows that skill's, escaped for a JSON string.
    pub prompt: Span,
}

/// One embedded file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct File {
    /// The path that it is served under, inside its skill.
    pub path: Span,
    /// The path that it had, which differs for an entry file not named `SKILL.md`.
    pub source_path: Span,
    /// The bytes that were on disk.
    pub source: Span,
    /// The bytes that are served: the source, unless that had to be decoded or repaired.
    pub served: Span,
    /// SHA-256 of the served bytes.
    pub digest: [u8; 32],
    /// Whether the served bytes are UTF-8 text.
    pub is_text: Flag,
    /// Whether it could be executed.
    pub executable: Flag,
    /// The innermost skill whose folder holds it.
    pub owner: Int,
}

/// Which tools `tools/list` shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolsMode {
    /// `PerSkill` while that makes at most [`ToolsMode::AUTO_LIMIT`] tools, else `Search`.
    #[default]
    Auto,
    /// A tool for each skill, beside the built-in ones.
    PerSkill,
    /// The built-in tools and the pinned skills.
    Search,
    /// One tool that reaches all others.
    Single,
}

impl ToolsMode {
    /// Clients cap the tools of all their servers together at about twice this.
    pub const AUTO_LIMIT: usize = 60;

    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Auto, Self::PerSkill, Self::Search, Self::Single];

    /// The mode's name in the config and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::PerSkill => "per-skill",
            Self::Search => "search",
            Self::Single => "single",
        }
    }

    /// The mode with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}
