//! A diff as the sections of one screen, in which what many skills share is one line.

use std::collections::{BTreeMap, BTreeSet};

use skillbake_text::{counted, shorten, some_of};

use super::changes::{Capability, Diff, Listed};
use super::render::NO_LICENCE;
use crate::analysis::capability::{Weight, parts};
use crate::report::screen::{Line, Section};

/// A line gives so many names, and counts the rest.
const NAMED: usize = 3;
/// The characters of a stranger's text, which leave room for what follows it in a line.
const MAX_TEXT: usize = 90;

impl Diff {
    /// The gravest first.
    pub fn brief(&self) -> Vec<Section> {
        let (dangerous, usual): (Vec<_>, Vec<_>) =
            self.new_capabilities.iter().partition(|it| Weight::of(&it.capability).is_dangerous());
        let section = |title, is_grave, lines| Section { title, is_grave, lines };
        vec![
            section("Licences", true, self.licence_lines()),
            section("Dangerous capabilities", true, by_capability(&dangerous)),
            section("Changes of origin", true, self.origin_lines()),
            section("Other new capabilities", false, by_label(&usual)),
            section("Changes", false, self.other_lines()),
        ]
    }

    fn licence_lines(&self) -> Vec<Line> {
        let mut changed = BTreeMap::<_, Vec<_>>::new();
        for change in &self.licenses {
            changed.entry([&change.old, &change.new]).or_default().push(&change.name);
        }
        let mut added = BTreeMap::<_, Vec<_>>::new();
        for entry in &self.added {
            added.entry(&entry.license).or_default().push(&entry.name);
        }
        let mut added = Vec::from_iter(added);
        // The licence that few of them have is the one that nobody expects.
        added.sort_by_key(|(licence, names)| (licence.is_some(), names.len()));

        let named = |licence: &Option<String>| {
            shorten(licence.as_deref().unwrap_or(NO_LICENCE), MAX_TEXT / 2).into_owned()
        };
        let mut lines = Vec::new();
        for ([old, new], names) in changed {
            let what = if old == new {
                format!("{}, with another licence file", named(new))
            } else {
                format!("was {}, now {}", named(old), named(new))
            };
            lines.push(Line::new("changed", format!("{what}: {}", some_of(&names, NAMED))));
        }
        for (licence, names) in added {
            let kind = if licence.is_some() { "known" } else { "unknown" };
            lines.push(Line::new(kind, format!("{}: {}", named(licence), some_of(&names, NAMED))));
        }
        lines
    }

    fn origin_lines(&self) -> Vec<Line> {
        let line = |(name, lines): (String, Vec<String>)| {
            Line::new("origin", format!("{name}: {}", lines.join(", ")))
        };
        self.moves().into_iter().map(line).collect()
    }

    fn other_lines(&self) -> Vec<Line> {
        let names = |all: &[Listed]| Vec::from_iter(all.iter().map(|it| it.name.clone()));
        let withdrawn = self.withdrawn.iter().map(|it| it.name.clone());
        let changed = BTreeSet::from_iter(self.files.iter().map(|file| file.name.clone()));
        let mut lines = Vec::new();
        for (kind, names) in [
            ("Removed", names(&self.removed)),
            ("Withdrawn", withdrawn.collect()),
            ("Added", names(&self.added)),
            ("Changed", Vec::from_iter(changed)),
        ] {
            if !names.is_empty() {
                lines.push(Line::new(kind, format!("{kind}: {}", some_of(&names, 2 * NAMED))));
            }
        }
        lines.extend(self.teams.iter().map(|change| Line::new("teams", change.to_string())));
        if !self.settings.is_empty() {
            let settings = counted(self.settings.len(), "change");
            lines.push(Line::new("settings", format!("{settings} to settings and shared files")));
        }
        lines
    }
}

/// A line for each capability, with the skills that gain it.
fn by_capability(capabilities: &[&Capability]) -> Vec<Line> {
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for Capability { name, capability } in capabilities {
        holders.entry((Weight::of(capability), capability)).or_default().push(name);
    }
    let line = |((_, capability), names): ((Weight, &String), Vec<&String>)| {
        let text = format!("{}, in {}", shorten(capability, MAX_TEXT), some_of(&names, NAMED));
        Line::new(parts(capability).0, text)
    };
    holders.into_iter().map(line).collect()
}

/// A line for all hosts, one for all packages, and so on.
fn by_label(capabilities: &[&Capability]) -> Vec<Line> {
    let mut objects = BTreeMap::<_, BTreeSet<_>>::new();
    for Capability { capability, .. } in capabilities {
        let (label, object) = parts(capability);
        objects.entry((Weight::of(capability), label)).or_default().insert(object);
    }
    let line = |((_, label), objects): ((Weight, &str), BTreeSet<&str>)| {
        let objects = Vec::from_iter(objects.into_iter().map(|it| shorten(it, MAX_TEXT / 2)));
        Line::new(label, format!("{label}: {}", some_of(&objects, NAMED)))
    };
    objects.into_iter().map(line).collect()
}
