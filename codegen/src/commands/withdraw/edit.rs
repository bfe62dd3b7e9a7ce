//! Writes a withdrawal into the config's text, or takes it out, and leaves all else as it stands.

use skillbake_catalog::lock::{RESTORED, WITHDRAWN};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::config::folder_key;
use crate::library::content::Origin;
use crate::parse::Library;
use crate::parse::entry::Entry;

pub fn set_reason(config: &mut DocumentMut, name: &str, reason: &str) {
    table(config, WITHDRAWN, name)["reason"] = value(reason);
}

pub fn set_folders<'o>(
    config: &mut DocumentMut,
    library: &Library,
    name: &str,
    folders: impl Iterator<Item = &'o Origin>,
) {
    let keys = folders.map(|folder| library.withdrawn.key(folder.layer, &folder.relative));
    table(config, WITHDRAWN, name)["folders"] = value(Array::from_iter(keys));
}

/// Records all by which the library knows a skill. `approved` is its digest in the lock file.
pub fn describe(config: &mut DocumentMut, library: &Library, at: usize, approved: Option<&str>) {
    let skill = &library.entries[at];
    let copies = skill.with_copies();
    set_folders(config, library, &skill.name, copies.map(|copy| &copy.origin));
    let withdrawal = table(config, WITHDRAWN, &skill.name);
    let aliases = library.index.aliases().into_iter().filter(|(_, entry)| *entry == at);
    let teams = &library.setup.config.team;
    let mut labels =
        Vec::from_iter(skill.tags.iter().map(String::as_str).chain([skill.category()]));
    labels.retain(|label| {
        let mut chosen = teams.values().flat_map(|team| team.tags.iter().chain(&team.categories));
        chosen.any(|written| written.get_ref().to_lowercase() == label.to_lowercase())
    });
    let needs = if teams.is_empty() { Vec::new() } else { library.closure(at) };
    let needs = needs.into_iter().filter(|other| *other != at);
    for (key, list) in [
        ("aliases", Array::from_iter(aliases.map(|(alias, _)| alias))),
        ("labels", Array::from_iter(labels)),
        ("needs", Array::from_iter(needs.map(|other| &library.entries[other].name))),
    ] {
        if !list.is_empty() {
            withdrawal[key] = value(list);
        }
    }
    if let Some(digest) = approved {
        withdrawal["approved"] = value(digest);
    }
    // These would get other names, once the skill's folder is deleted.
    for rival in &library.entries {
        if rival.own_name == skill.own_name && rival.name != rival.own_name {
            table(config, "skill", &facts_key(library, rival))["name"] = value(&rival.name);
        }
    }
}

/// The count tells the servers that are built from now on from those before the withdrawal.
pub fn restore(config: &mut DocumentMut, name: &str, times: u32) {
    if let Some(all) = config.get_mut(WITHDRAWN).and_then(Item::as_table_like_mut) {
        let removed = all.remove(name);
        if all.is_empty() {
            config.remove(WITHDRAWN);
        }
        // What stands above a table may be a comment on something else.
        let above = removed.as_ref().and_then(|it| it.as_table()?.decor().prefix()?.as_str());
        if let Some(comment) = above.filter(|text| text.contains('#')) {
            let end = config.trailing().as_str().unwrap_or_default();
            config.set_trailing(format!("{comment}{end}"));
        }
    }
    config.entry(RESTORED).or_insert(toml_edit::table())[name] = value(i64::from(times));
}

/// The key of the `[skill."…"]` that an entry has, or would have.
fn facts_key(library: &Library, entry: &Entry) -> String {
    let Origin { layer, relative, .. } = &entry.origin;
    let own = library.withdrawn.key(*layer, relative);
    let written = |folder: &str| {
        let mut keys = library.setup.config.skill.keys().map(|key| key.get_ref());
        keys.find(|key| folder_key(key) == folder).cloned()
    };
    written(&own).or_else(|| written(relative)).unwrap_or(own)
}

/// `[group.key]`, which is added if it is not there.
fn table<'c>(config: &'c mut DocumentMut, group: &str, key: &str) -> &'c mut Item {
    let mut header = Table::new();
    header.set_implicit(true);
    let group = config.entry(group).or_insert(Item::Table(header));
    let empty =
        if group.is_table() { toml_edit::table() } else { value(toml_edit::InlineTable::new()) };
    group[key].or_insert(empty)
}
