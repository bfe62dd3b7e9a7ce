//! What the report reads of a record.

use serde::Deserialize;

/// For what a record of an earlier skillbake does not say.
pub const UNKNOWN: &str = "(not recorded)";

#[derive(Deserialize)]
pub struct Record {
    pub time: String,
    pub user: String,
    pub tool: String,
    pub skill: Option<String>,
    pub digest: Option<String>,
    #[serde(default)]
    pub arguments: String,
    pub duration_us: u64,
    outcome: String,
    pub rule: Option<String>,
    pub skill_version: Option<String>,
    pub skill_digest: Option<String>,
    pub library: Option<String>,
    pub library_version: Option<String>,
    pub library_digest: Option<String>,
    pub library_part: Option<String>,
    pub library_status: Option<String>,
    pub host: Option<String>,
    #[serde(default)]
    pub remote: bool,
    #[serde(default)]
    pub includes: Vec<Included>,
    /// Whether it only carries more of the last record's `includes`.
    #[serde(default)]
    pub continued: bool,
    pub copy_of: Option<String>,
    #[serde(default)]
    pub event: String,
    pub folder: Option<String>,
    #[serde(default)]
    pub teams: Vec<String>,
}

#[derive(Deserialize)]
pub struct Included {
    pub skill: String,
    pub version: Option<String>,
    pub digest: Option<String>,
}

impl Record {
    pub fn is_refusal(&self) -> bool {
        ["refused", "denied"].contains(&self.outcome.as_str())
    }

    pub fn host(&self) -> &str {
        self.host.as_deref().unwrap_or(UNKNOWN)
    }

    /// The folder that a command wrote into.
    pub fn dir(&self) -> Option<String> {
        Some(
            serde_json::from_str::<serde_json::Value>(&self.arguments).ok()?["dir"]
                .as_str()?
                .into(),
        )
    }

    /// Its own skill, and those that came with it.
    pub fn skills(&self) -> impl Iterator<Item = &str> {
        let own = if self.continued { None } else { self.skill.as_deref() };
        own.into_iter().chain(self.includes.iter().map(|it| it.skill.as_str()))
    }
}
