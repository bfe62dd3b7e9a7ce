//! Carries one edit of a library over to its lock file, and approves no other change.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use skillbake_catalog::lock::{Lock, RESTORED, WITHDRAWN};

/// `approved`, with what has changed from `before` to `after`, which concerns the skill `name`.
pub fn carry_over(mut approved: Lock, before: &Lock, after: &Lock, name: &str) -> Lock {
    let lists = [WITHDRAWN, RESTORED].map(|key| (key, approved.config.get(key).cloned()));
    follow(&mut approved.config, &before.config, &after.config);
    for (key, list) in lists {
        let mut list: Map<_, _> = list.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        match after.config.get(key).and_then(|list| list.get(name)) {
            Some(value) => list.insert(name.into(), value.clone()),
            None => list.shift_remove(name),
        };
        list.sort_keys();
        if list.is_empty() {
            approved.config.remove(key);
        } else {
            approved.config.insert(key.into(), Value::Object(list));
        }
    }
    drop_files(&mut approved, before, after);
    follow_teams(&mut approved, before, after);
    follow(&mut approved.skills, &before.skills, &after.skills);
    follow(&mut approved.agents, &before.agents, &after.agents);
    follow(&mut approved.files, &before.files, &after.files);
    if !after.skills.contains_key(name) {
        approved.skills.remove(name);
        for members in approved.teams.values_mut() {
            members.remove(name);
        }
    }
    approved.executable.retain(|path| approved.files.contains_key(path));
    approved.executable.extend(after.executable.difference(&before.executable).cloned());
    approved.finish()
}

/// A skill around the withdrawn one loses its files, even if some of them were not approved.
fn drop_files(approved: &mut Lock, before: &Lock, after: &Lock) {
    for (name, entry) in &mut approved.skills {
        let Some((old, new)) = before.skills.get(name).zip(after.skills.get(name)) else {
            continue;
        };
        let stays = |path: &String| new.files.contains_key(path) || !old.files.contains_key(path);
        if entry == old || entry.files.keys().all(stays) {
            continue;
        }
        entry.files.retain(|path, _| stays(path));
        entry.executable.retain(stays);
        entry.scripts.retain(stays);
        *entry = entry.clone().finish();
    }
}

fn follow_teams(approved: &mut Lock, before: &Lock, after: &Lock) {
    for (team, members) in &mut approved.teams {
        if let Some((old, new)) = before.teams.get(team).zip(after.teams.get(team)) {
            members.retain(|member| new.contains(member) || !old.contains(member));
            members.extend(new.difference(old).cloned());
        }
    }
}

/// Takes each removal, and each change to a value that was as it had been approved.
fn follow<V: Clone + PartialEq>(
    approved: &mut BTreeMap<String, V>,
    before: &BTreeMap<String, V>,
    after: &BTreeMap<String, V>,
) {
    approved.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, value) in after {
        if approved.get(key) == before.get(key) {
            approved.insert(key.clone(), value.clone());
        }
    }
}
