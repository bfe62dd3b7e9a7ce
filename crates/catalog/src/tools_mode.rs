//! How many of a library's skills are listed as tools.

use serde::{Deserialize, Serialize};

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

    /// The mode that this one comes to, where `per-skill` would list this many tools.
    pub fn resolve(self, tools: usize) -> Self {
        match self {
            Self::Auto if tools <= Self::AUTO_LIMIT => Self::PerSkill,
            Self::Auto => Self::Search,
            other => other,
        }
    }

    /// The mode with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}
