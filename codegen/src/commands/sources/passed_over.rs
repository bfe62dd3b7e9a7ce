//! Says what a source holds or lists, and did not give.

use std::collections::{BTreeMap, HashSet};

use skillbake_text::{counted, shell_word, some_of};

use crate::discover::PassedOver;
use crate::library::upstream::{self, Upstream};
use crate::parse::Library;

const MAX_NAMED: usize = 5;

/// A line for each kind. Who asked for some things by name is told nothing of the rest.
pub fn notes(offered: &Library, asked: &Upstream) -> Vec<String> {
    let PassedOver { skills, plugins, remote, granted } = &offered.passed_over;
    let mut notes = Vec::new();
    let is_granted = |word: &&String| *word != upstream::PUBLISHED && granted.contains(word);
    let granted = Vec::from_iter(asked.skills.iter().chain(&asked.plugins).filter(is_granted));
    if !granted.is_empty() && asked.listed.is_none() {
        notes.push(format!("not published, and taken as asked: {}", some_of(granted, MAX_NAMED)));
    }
    if !asked.is_whole() {
        return notes;
    }

    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (folder, reason) in skills {
        by_reason.entry(reason.in_words()).or_default().push(&folder.relative);
    }
    for (reason, paths) in by_reason {
        let count = counted(paths.len(), "skill");
        // The skill at the root has no path.
        let example = paths.iter().find(|path| !path.is_empty());
        let example = example.map_or("NAME".into(), |path| shell_word(path));
        notes.push(format!("passed over {count} ({reason}); `--skill {example}` takes one"));
    }

    let entries = offered.entries.iter().flat_map(|it| it.with_copies());
    let served: HashSet<_> = entries.flat_map(|it| &it.around.plugins).map(|it| &it.name).collect();
    let empty = offered.plugins.iter().map(|it| &it.name).filter(|name| !served.contains(name));
    let follow = "; `--plugin NAME` takes one";
    for (names, what, way) in [
        (Vec::from_iter(remote.iter().map(|it| &it.name)), "in other repositories", follow),
        (Vec::from_iter(plugins.iter().map(|it| &it.name)), "that no manifest publishes", follow),
        (Vec::from_iter(empty), "with no skill, command or agent", ""),
    ] {
        if !names.is_empty() {
            let count = counted(names.len(), "plugin");
            notes.push(format!("passed over {count} {what}: {}{way}", some_of(names, MAX_NAMED)));
        }
    }
    notes
}
