//! Finds a layer's plugins, tells each skill which it lies in, and reads their commands and agents.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::loose::Loose;
use super::reader::MAX_ENTRY;
use super::{Folder, Found, Member, manifests, shared};
use crate::library::content::{Origin, ancestors, below, file_name};
use crate::library::plugin::{Plugin, Surroundings};

/// `found` is what the walk of one layer found.
pub fn read(layer: &Origin, loose: &mut Loose<'_>, found: &mut Found) {
    let mut of_manifests = Found::default();
    let plugins = manifests::read(layer, loose, &mut of_manifests);
    let plugins: Vec<_> = plugins.into_iter().map(Arc::new).collect();
    assign(&plugins, &mut found.skills);
    // A report shows only the first of what was left out.
    found.left_out.splice(..0, std::mem::take(&mut of_manifests.left_out));
    found.append(of_manifests);
    let commands = one_file_entries(&plugins, |plugin| &plugin.commands, loose, found);
    found.skills.extend(commands);
    found.agents = one_file_entries(&plugins, |plugin| &plugin.agents, loose, found);
    shared::attach(loose, found);
    if !plugins.is_empty() {
        found.plugin_lists.push(manifests::summary(layer, &plugins));
    }
    found.plugins = plugins;
}

/// A skill belongs to the innermost plugins that offer it.
fn assign(plugins: &[Arc<Plugin>], skills: &mut [Folder]) {
    let mut by_folder = HashMap::<_, Vec<_>>::new();
    for plugin in plugins {
        for folder in plugin.only_skills.as_deref().unwrap_or(std::slice::from_ref(&plugin.root)) {
            by_folder.entry(folder.as_str()).or_default().push(plugin.clone());
        }
    }
    for skill in skills {
        let offered = ancestors(&skill.origin.relative).find_map(|folder| by_folder.get(folder));
        skill.around.plugins = offered.cloned().unwrap_or_default();
    }
}

fn one_file_entries(
    plugins: &[Arc<Plugin>],
    places: fn(&Plugin) -> &Vec<String>,
    loose: &mut Loose<'_>,
    found: &mut Found,
) -> Vec<Folder> {
    let mut named = BTreeMap::<String, (String, Vec<_>)>::new();
    for plugin in plugins {
        let mut seen = HashSet::new();
        for place in places(plugin) {
            for path in loose.under(place).filter(|path| seen.insert(path.to_string())) {
                let inside = if path == place {
                    file_name(path)
                } else {
                    below(path, place).unwrap_or(path)
                };
                let is_hidden = inside.split('/').any(|part| part.starts_with('.'));
                if let Some(stem) = inside.strip_suffix(".md")
                    && !is_hidden
                    && !file_name(stem).eq_ignore_ascii_case("README")
                {
                    // Claude Code calls `commands/git/push.md` `plugin:git:push`.
                    let name = stem.trim_end_matches(".agent").replace('/', ":");
                    named.entry(path.into()).or_insert((name, Vec::new())).1.push(plugin.clone());
                }
            }
        }
    }
    let read = |(path, (name, plugins)): (String, _)| {
        let content = loose.read(&path, MAX_ENTRY, found)?;
        Some(Folder {
            origin: content.origin.clone(),
            name,
            main: Member { path: "SKILL.md".into(), content },
            files: Vec::new(),
            around: Surroundings { plugins, is_one_file: true, ..Surroundings::default() },
        })
    };
    named.into_iter().filter_map(read).collect()
}
