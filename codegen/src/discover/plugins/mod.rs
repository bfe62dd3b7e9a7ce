//! Finds a layer's plugins, tells each skill which it lies in, and reads their commands and agents.

pub mod manifests;

mod shared;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::discover::loose::Loose;
use crate::discover::published::{Choice, Declared};
use crate::discover::reader::MAX_ENTRY;
use crate::discover::{Folder, Found, Member};
use crate::library::content::{Origin, ancestors, below, file_name};
use crate::library::plugin::{Plugin, Surroundings};

/// A command or an agent that is yet to be read.
struct OneFile {
    name: String,
    /// Those that list it.
    plugins: Vec<Arc<Plugin>>,
}

/// `found` is what the walk of one layer found. What is not chosen is taken out of it.
pub fn read(layer: &Origin, choice: &Choice<'_>, loose: &mut Loose<'_>, found: &mut Found) {
    let mut of_manifests = Found::default();
    let mut declared = manifests::read(layer, loose, choice, &found.skills, &mut of_manifests);
    choice.apply(&mut declared, found);
    for plugin in &found.passed_over.plugins {
        let reason = format!("the plugin `{}`, which no manifest publishes", plugin.name);
        of_manifests.leave_out(&layer.join(&plugin.root), &reason);
    }
    let mut plugins = Vec::new();
    for Declared { plugin, findings, .. } in declared {
        of_manifests.append(findings);
        plugins.push(Arc::new(plugin));
    }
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

/// A skill belongs to the innermost plugins that list it.
fn assign(plugins: &[Arc<Plugin>], skills: &mut [Folder]) {
    let mut by_folder = HashMap::<_, Vec<_>>::new();
    for plugin in plugins {
        let folders = match &plugin.only_skills {
            Some(listed) => listed.as_slice(),
            None => std::slice::from_ref(&plugin.root),
        };
        for folder in folders {
            by_folder.entry(folder.as_str()).or_default().push(plugin.clone());
        }
    }
    for skill in skills {
        let innermost = ancestors(&skill.origin.relative).find_map(|folder| by_folder.get(folder));
        skill.around.plugins = innermost.cloned().unwrap_or_default();
    }
}

/// Reads the commands or the agents, whichever `listed` gives the paths of.
fn one_file_entries(
    plugins: &[Arc<Plugin>],
    listed: fn(&Plugin) -> &Vec<String>,
    loose: &mut Loose<'_>,
    found: &mut Found,
) -> Vec<Folder> {
    let mut by_path = BTreeMap::<String, OneFile>::new();
    for plugin in plugins {
        let mut seen = HashSet::new();
        for listed_path in listed(plugin) {
            for path in loose.under(listed_path) {
                if seen.insert(path.to_string())
                    && let Some(name) = entry_name(path, listed_path)
                {
                    let unowned = OneFile { name, plugins: Vec::new() };
                    let file = by_path.entry(path.into()).or_insert(unowned);
                    file.plugins.push(plugin.clone());
                }
            }
        }
    }

    let mut entries = Vec::new();
    for (path, OneFile { name, plugins }) in by_path {
        let Some(content) = loose.read(&path, MAX_ENTRY, found) else { continue };
        entries.push(Folder {
            origin: content.origin.clone(),
            name,
            main: Member { path: "SKILL.md".into(), content },
            files: Vec::new(),
            around: Surroundings { plugins, is_one_file: true, ..Surroundings::default() },
        });
    }
    entries
}

/// The name of the command or agent in a file, if it is one. `listed_path` is the file itself, or
/// a folder above it.
fn entry_name(path: &str, listed_path: &str) -> Option<String> {
    let inside = if path == listed_path {
        file_name(path)
    } else {
        below(path, listed_path).unwrap_or(path)
    };
    let stem = inside.strip_suffix(".md")?;
    let is_hidden = inside.split('/').any(|part| part.starts_with('.'));
    if is_hidden || file_name(stem).eq_ignore_ascii_case("README") {
        return None;
    }
    // Claude Code calls `commands/git/push.md` `plugin:git:push`.
    Some(stem.trim_end_matches(".agent").replace('/', ":"))
}
