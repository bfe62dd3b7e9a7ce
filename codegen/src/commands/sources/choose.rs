//! Picks what was asked for out of a source, with all that it needs.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use skillbake_catalog::names;
use skillbake_files::paths;

use super::error::Error;
use super::files::{File, Files};
use super::passed_over;
use crate::discover::plugin_list;
use crate::gate;
use crate::library::content::{Content, ancestors, below, join};
use crate::library::selection::{Profile, Selection};
use crate::library::upstream::{self, Upstream};
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::syntax::references::references;

/// What a source that was just fetched publishes, and what else is asked of it. Of the library's
/// own copy of a source, it gives all.
pub fn read(folder: &Path, asked: &Upstream) -> Result<Library, Error> {
    let (dirs, profile) = (vec![folder.into()], Some(Profile::Standard));
    let selection = Selection { dirs, profile, confined: true, ..Selection::default() };
    Ok(gate::read_source(&selection, asked)?)
}

/// The entries that were asked for, and those that they need, by index.
pub fn entries(offered: &Library, asked: &Upstream) -> Result<BTreeSet<usize>, Error> {
    Ok(with_needs(offered, asked_for(offered, asked)?))
}

/// All entries but those that a request names, unless another needs them.
pub fn all_but(offered: &Library, unwanted: &Upstream) -> Result<BTreeSet<usize>, Error> {
    let unwanted = HashSet::<_>::from_iter(asked_for(offered, unwanted)?);
    let wanted = (0..offered.entries.len()).filter(|at| !unwanted.contains(at));
    Ok(with_needs(offered, wanted.collect()))
}

fn asked_for(offered: &Library, asked: &Upstream) -> Result<Vec<usize>, Error> {
    let all = 0..offered.entries.len();
    let is_remote = |name: &&String| {
        !offered.plugins.iter().any(|it| names::same(&it.name, name))
            && offered.passed_over.remote.iter().any(|it| names::same(&it.name, name))
    };
    let remote = Vec::from_iter(asked.plugins.iter().filter(is_remote).cloned());
    if !remote.is_empty() {
        return Err(Error::Elsewhere(remote));
    }
    if all.is_empty() && asked.plugins.is_empty() {
        return Err(Error::Empty {
            address: asked.repository.clone(),
            notes: passed_over::notes(offered, asked),
        });
    }
    let missing = |kind, name: &str, known: Vec<&str>| Error::Missing {
        kind,
        name: name.into(),
        address: asked.repository.clone(),
        help: names::suggestion(name, known).unwrap_or("`add --list` shows what it has".into()),
    };
    let mut pending = if asked.is_whole() { Vec::from_iter(all.clone()) } else { Vec::new() };
    for name in asked.skills.iter().filter(|name| *name != upstream::PUBLISHED) {
        let named = named(offered, name);
        if named.is_empty() {
            let entries = offered.entries.iter();
            return Err(missing("skill", name, entries.map(|entry| &*entry.name).collect()));
        }
        pending.extend(named);
    }
    for name in &asked.plugins {
        let is_in_it =
            |entry: &Entry| entry.around.plugins.iter().any(|it| names::same(&it.name, name));
        let before = pending.len();
        pending.extend(all.clone().filter(|at| offered.entries[*at].with_copies().any(is_in_it)));
        if pending.len() > before {
            continue;
        }
        if offered.plugins.iter().any(|it| names::same(&it.name, name)) {
            return Err(Error::EmptyPlugin(name.clone()));
        }
        let remote = offered.passed_over.remote.iter().map(|it| &*it.name);
        let known = offered.plugins.iter().map(|it| &*it.name).chain(remote);
        return Err(missing("plugin", name, known.collect()));
    }
    Ok(pending)
}

fn with_needs(offered: &Library, mut pending: Vec<usize>) -> BTreeSet<usize> {
    let mut chosen = BTreeSet::new();
    while let Some(at) = pending.pop() {
        if chosen.insert(at) {
            pending.extend(needs(offered, &offered.entries[at]));
        }
    }
    chosen
}

/// Leaves in the record of a request only what tells its choice from another.
pub fn settle(asked: &mut Upstream, offered: &Library, chosen: &BTreeSet<usize>) {
    if asked.is_whole() {
        let granted = &offered.passed_over.granted;
        asked.skills.retain(|skill| granted.contains(skill));
        asked.plugins.retain(|plugin| granted.contains(plugin));
        if !granted.is_empty() {
            asked.skills.push(upstream::PUBLISHED.into());
        }
    }
    // Beside a skill at the root, a folder is a skill only if the record names it.
    let folders = folders(offered, chosen);
    if folders.contains("") {
        let skills = chosen.iter().map(|at| &offered.entries[*at]);
        let skills = skills.filter(|it| !it.around.is_one_file && !it.origin.relative.is_empty());
        asked.skills.extend(skills.map(|skill| skill.origin.relative.clone()));
    }
    asked.skills.sort();
    asked.skills.dedup();
}

/// Their files, their licences and their plugins' facts, each where it lies in the source.
pub fn files(offered: &Library, chosen: &BTreeSet<usize>) -> Files {
    let mut files = Files::new();
    let mut add = |path: String, file: &Content| {
        files.insert(path, File { bytes: file.bytes().into(), executable: file.executable });
    };
    let (mut folders, mut plugins) = (HashSet::new(), HashSet::new());
    for entry in chosen.iter().map(|at| &offered.entries[*at]) {
        // A copy counts only for the plugin that it lies in.
        for entry in
            std::iter::once(entry).chain(entry.copies.iter().filter(|it| it.plugin().is_some()))
        {
            for file in entry.members() {
                add(entry.path_in_layer(file), &file.content);
            }
            folders.extend(ancestors(&entry.origin.relative));
            plugins.extend(entry.around.plugins.iter().map(|plugin| &plugin.name));
        }
    }
    for licence in &offered.licences {
        if ancestors(&licence.origin.relative).nth(1).is_some_and(|folder| folders.contains(folder))
        {
            add(licence.origin.relative.clone(), licence);
        }
    }
    let plugins: Vec<_> =
        offered.plugins.iter().filter(|it| plugins.contains(&it.name)).cloned().collect();
    if !plugins.is_empty() {
        let list = plugin_list(&offered.setup.layers[0].root, &plugins);
        add(list.origin.relative.clone(), &list);
    }
    files
}

/// The chosen entries' own folders.
pub fn folders<'l>(offered: &'l Library, chosen: &BTreeSet<usize>) -> HashSet<&'l str> {
    chosen.iter().map(|at| &*offered.entries[*at].origin.relative).collect()
}

/// The entry with a name, or else those in a folder, or else those that `FOLDER/NAME` means.
pub fn named(offered: &Library, word: &str) -> Vec<usize> {
    let entries = &offered.entries;
    let by_name = |name: &str| {
        let qualified = name.split_once(':').map(|(plugin, name)| names::qualified(plugin, name));
        let alias = offered.index.aliases().get(qualified.as_deref().unwrap_or(name)).copied();
        alias.or(entries.iter().position(|entry| names::same(&entry.name, name)))
    };
    if let Some(at) = by_name(word) {
        return vec![at];
    }
    let all_where = |is_meant: &dyn Fn(&Entry) -> bool| {
        Vec::from_iter((0..entries.len()).filter(|at| entries[*at].with_copies().any(is_meant)))
    };
    let is_called = |entry: &Entry, name: &str| entry.own_name == name || entry.folder_name == name;
    let is_in = |entry: &Entry, folder: &str| below(&entry.origin.relative, folder).is_some();
    let path = paths::normalise(word);
    let meant = all_where(&|entry| is_called(entry, word) || is_in(entry, &path));
    match path.rsplit_once('/') {
        Some((folder, name)) if meant.is_empty() => {
            let name = name.rsplit(':').next().unwrap_or(name);
            all_where(&|entry| is_called(entry, name) && is_in(entry, folder))
        }
        _ => meant,
    }
}

/// Its dependencies, and the skills that hold a file which it names. A link to another skill's
/// `SKILL.md` is only a pointer to further reading.
fn needs(offered: &Library, entry: &Entry) -> Vec<usize> {
    let in_plugin = entry.around.redirects.iter().map(|redirect| redirect.target.clone());
    let beside = references(entry.text()).into_iter().filter(|it| it.path.starts_with("../"));
    let beside = beside.map(|it| paths::normalise(&join(&entry.origin.relative, &it.path)));
    let holders = in_plugin.chain(beside).filter_map(|path| {
        let (holder, inside) = offered.holder(0, &path)?;
        if matches!(inside, "" | "SKILL.md") {
            None
        } else {
            offered.index.in_folder(0, &holder.origin.relative)
        }
    });
    entry.references().filter_map(|reference| reference.target).chain(holders).collect()
}
