//! A plugin's skill as a folder that stands by itself, beside those of the other skills. Its
//! references are made to lead to where `extract` and `sync` put each file.

use std::collections::BTreeSet;
use std::ops::Range;

use skillbake_files::paths;
use skillbake_files::paths::{SHARED, SKILL_FOLDER};

use super::served::Served;
use crate::discover::Member;
use crate::library::content::{ancestors, below, join};
use crate::library::plugin::Redirect;
use crate::parse::Library;
use crate::parse::entry::Entry;

/// A file's text with its references redirected, if it has any that need it.
pub fn text(
    library: &Library,
    skill: &Entry,
    file: &Member,
    served: &Served<'_>,
) -> Option<String> {
    let original = file.content.intact_text()?;
    let is_main = file.path == skill.main.path;
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for redirect in skill.around.redirects.iter().filter(|redirect| redirect.file == file.path) {
        let written = &original[redirect.span.clone()];
        let Some(new) = redirected(library, skill, redirect, written) else { continue };
        let is_in_frontmatter = skill.document.frontmatter.range.contains(&redirect.span.start);
        let span = match is_main {
            true if is_in_frontmatter => {
                served.find_in_frontmatter(written, edits.last().map_or(0, |edit| edit.0.end))
            }
            true => Some(served.locate(&redirect.span)),
            false => Some(redirect.span.clone()),
        };
        edits.extend(span.map(|span| (span, new)));
    }
    if edits.is_empty() {
        return None;
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (old, mut new, mut copied) =
        (if is_main { &served.text } else { original }, String::new(), 0);
    for (span, path) in edits {
        new.extend([&old[copied..span.start], &path]);
        copied = span.end;
    }
    Some(new + &old[copied..])
}

/// The other skills whose files a skill names.
pub fn linked(library: &Library, skill: &Entry) -> Vec<usize> {
    let holders = skill.around.redirects.iter().filter_map(|redirect| {
        let mut folders = ancestors(&redirect.target);
        folders.find_map(|folder| library.index.in_folder(skill.origin.layer, folder))
    });
    let others = holders.filter(|at| !std::ptr::eq(&library.entries[*at], skill));
    others.collect::<BTreeSet<_>>().into_iter().collect()
}

fn redirected(
    library: &Library,
    skill: &Entry,
    redirect: &Redirect,
    written: &str,
) -> Option<String> {
    let target = &redirect.target;
    let from_skill =
        match (below(target, &skill.origin.relative), library.holder(skill.origin.layer, target)) {
            (Some(own), _) if !skill.around.is_one_file => own.to_owned(),
            (_, Some((other, inside))) if !other.around.is_one_file => {
                format!("../{}/{inside}", other.name)
            }
            _ => join(SHARED, below(target, &skill.plugin()?.root)?),
        };
    let slash = if written.ends_with('/') && !from_skill.ends_with('/') { "/" } else { "" };
    let from_skill = from_skill.replace(' ', "%20") + slash;
    if redirect.has_variable {
        return Some(format!("{SKILL_FOLDER}{from_skill}"));
    }
    let folder = ancestors(&redirect.file).nth(1).unwrap_or_default();
    if paths::normalise(&join(folder, written)) == paths::normalise(&from_skill) {
        return None;
    }
    Some("../".repeat(redirect.file.matches('/').count()) + &from_skill)
}
