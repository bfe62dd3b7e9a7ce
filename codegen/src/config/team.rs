//! `[team.NAME]`: which skills a team gets.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_spanned::Spanned;
use skillbake_catalog::teams::{EVERYONE, MAX_TEAMS};

use super::invalid::Invalid;
use crate::library::glob::{self, Pattern};
use crate::library::name;

/// A team gets each skill that any of these chooses.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Team {
    /// Names and globs.
    pub skills: Vec<Spanned<String>>,
    pub tags: Vec<Spanned<String>>,
    pub categories: Vec<Spanned<String>>,
    /// The names of sources and layers. `.` is the library's own folder.
    pub sources: Vec<Spanned<String>>,
    /// These choose no skill, but the people who are in the team at a host with sign-in.
    pub groups: Vec<Spanned<String>>,
}

pub(super) fn validate(teams: &BTreeMap<Spanned<String>, Team>) -> Result<(), Invalid> {
    if let Some(name) = teams.keys().nth(MAX_TEAMS) {
        let message = format!("there are more than {MAX_TEAMS} teams");
        return Err(Invalid::at(name, message, "merge some; a person may be in several"));
    }
    teams.keys().try_for_each(validate_name)?;
    for (name, team) in teams {
        if let Some(group) = team.groups.first()
            && name.get_ref() == EVERYONE
        {
            let help = "all who sign in get its skills; give these groups a team of their own";
            return Err(Invalid::at(group, "`everyone` takes no groups", help));
        }
        if let Some(group) = team.groups.iter().find(|it| it.get_ref().trim().is_empty()) {
            let help = "write it as the issuer's tokens have it";
            return Err(Invalid::at(group, "a group's name is empty", help));
        }
    }
    let mut globs = 0;
    for written in teams.values().flat_map(|team| &team.skills) {
        if written.get_ref().starts_with('!') {
            let help = "a team only gains skills: choose those that it should have";
            return Err(Invalid::at(written, "a team's pattern cannot start with `!`", help));
        }
        if !glob::has_wildcard(written.get_ref()) {
            continue;
        }
        Pattern::new(written.get_ref())
            .map_err(|error| Invalid::at(written, error.to_string(), "correct the pattern"))?;
        globs += 1;
        if globs > glob::MAX_LOOSE {
            let message = format!("the teams have more than {} globs", glob::MAX_LOOSE);
            let help = "each is tried on every skill; merge them, or use tags";
            return Err(Invalid::at(written, message, help));
        }
    }
    Ok(())
}

/// A team's name is also that of a plugin, and of its folder.
fn validate_name(written: &Spanned<String>) -> Result<(), Invalid> {
    let text = written.get_ref();
    let message = format!("`{written}` is not a valid team name");
    if !name::is_valid(text) {
        let help = format!(
            "use up to 64 lower-case letters, digits and single hyphens, as in `{}`",
            name::slug(text)
        );
        return Err(Invalid::at(written, message, help));
    }
    let is_device = matches!(
        text.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    if is_device {
        let help = "Windows can have no folder of this name; choose another";
        return Err(Invalid::at(written, message, help));
    }
    Ok(())
}
