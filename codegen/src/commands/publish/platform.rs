//! The platforms that a launcher tells apart.

use std::collections::BTreeMap;

use super::error::Error;
use super::hooks::LAUNCHER;
use crate::template::Template;

pub const WINDOWS: &str = "windows";
/// As they stand in a Rust target, and in lower case in the output of `uname -s`.
const SYSTEMS: [&str; 4] = ["linux", "darwin", "freebsd", WINDOWS];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Platform {
    pub system: &'static str,
    pub processor: String,
}

impl Platform {
    fn of(target: &str) -> Result<Self, Error> {
        let parts: Vec<_> = target.split('-').collect();
        let Some(system) = SYSTEMS.into_iter().find(|system| parts.contains(system)) else {
            return Err(Error::UnknownPlatform(target.into()));
        };
        // `uname -m` does not say which extensions a RISC-V processor has.
        let processor = parts[0].trim_end_matches("gc").into();
        Ok(Self { system, processor })
    }

    pub fn name(&self) -> String {
        format!("{}-{}", self.system, self.processor)
    }

    /// Its program's path in a plugin.
    ///
    /// A client on Windows that starts the launcher without a shell tries `.exe` and may not try
    /// `.cmd`. So that name goes to the program which runs on every Windows.
    pub fn program(&self) -> String {
        match (self.system, self.processor.as_str()) {
            (WINDOWS, "x86_64") => format!("{LAUNCHER}.exe"),
            (WINDOWS, _) => format!("server/{}.exe", self.name()),
            _ => format!("server/{}", self.name()),
        }
    }
}

/// Where two templates suit one platform, it takes the one that a release ships.
pub fn one_for_each_platform(
    mut templates: Vec<Template>,
) -> Result<BTreeMap<Platform, Template>, Error> {
    templates.sort_by_key(|template| template.build_info.kind.target.ends_with("-gnu"));
    let mut chosen = BTreeMap::new();
    for template in templates {
        chosen.entry(Platform::of(&template.build_info.kind.target)?).or_insert(template);
    }
    Ok(chosen)
}
