//! What the user asks of a source.

use std::collections::BTreeSet;

use super::address::Address;
use crate::library::content::{below, join};
use crate::library::name::slug;
use crate::library::upstream::{self, Upstream};

/// What `add` is asked for.
#[derive(Clone)]
pub struct Request {
    /// A git URL, `owner/repo` or a folder.
    pub source: String,
    pub skills: Vec<String>,
    pub plugins: Vec<String>,
    pub rev: Option<String>,
    pub name: Option<String>,
}

impl Request {
    /// What a source is asked for, with this too. `earlier` has no version if the source is new.
    pub(super) fn onto(&self, address: &Address, earlier: Upstream) -> Upstream {
        let mut skills =
            Vec::from_iter(self.skills.iter().map(|it| it.trim_end_matches('/').to_owned()));
        skills.extend(address.skill.clone());
        if let Some(folder) = &address.folder {
            for skill in skills.iter_mut().filter(|skill| below(skill, folder).is_none()) {
                *skill = join(folder, skill);
            }
            if skills.is_empty() && self.plugins.is_empty() {
                skills.push(folder.clone());
            }
        }
        let was_whole = earlier.version > 0 && earlier.is_whole();
        let is_whole = was_whole || (skills.is_empty() && self.plugins.is_empty());
        if is_whole {
            skills.push(upstream::PUBLISHED.into());
        }
        let both = |old: &[String], new: &[String]| {
            Vec::from_iter(BTreeSet::from_iter(old.iter().chain(new).cloned()))
        };
        Upstream {
            repository: address.stored.clone(),
            rev: self.rev.clone().or(address.rev.clone()).or(earlier.rev.clone()),
            skills: both(&earlier.skills, &skills),
            plugins: both(
                &earlier.plugins,
                &Vec::from_iter(self.plugins.iter().map(|it| slug(it))),
            ),
            ..earlier
        }
    }
}
