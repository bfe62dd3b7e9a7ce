//! `add --list`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use skillbake_text::{one_line, shorten};

use super::address::Address;
use super::error::Error;
use super::marketplace::Marketplace;
use super::request::Request;
use super::{fetch, offer, passed_over};
use crate::check::mask::Mask;
use crate::discover::Flaw;
use crate::library::selection::Selection;
use crate::library::upstream::Upstream;

/// What a source offers, a line for each skill, command and agent, with its kind and licence, and
/// one for each plugin that it lists in another repository.
pub fn list(request: &Request, library: &Path) -> Result<String, Error> {
    let library = fs::canonicalize(library).or(std::path::absolute(library)).unwrap_or_default();
    let address = Address::typed(&request.source, &library)?;
    let mut asked = request.onto(&address, Upstream::default());
    let remote = match offers(&address, &asked) {
        Err(Error::Elsewhere(remote)) => remote,
        lines => return lines,
    };
    asked.plugins.retain(|plugin| !remote.contains(plugin));
    let mut lines = if asked.is_whole() { String::new() } else { offers(&address, &asked)? };
    let marketplace = Marketplace::fetch(&address, asked.rev, &library)?;
    for plugin in remote {
        let (address, asked) = marketplace.locate(&plugin, Upstream::default())?;
        lines += &offers(&address, &asked)?;
    }
    Ok(lines)
}

fn offers(address: &Address, asked: &Upstream) -> Result<String, Error> {
    let mut fetched = fetch::fetch(address, asked.rev.as_deref(), &address.name(), None)?;
    let offered = offer::outline(&mut fetched, asked)?;
    let selection = Selection::default();
    let mask = Mask::of_library(&offered, &selection);
    let row = |name: &str, kind: &str, licence: Option<&str>, description: &str| {
        let shown = |text: &str, most| shorten(&mask.printable(&one_line(text)), most).into_owned();
        let (name, description) = (shown(name, 130), shown(description, 80));
        let licence = shown(licence.unwrap_or("unknown"), 30);
        format!("{name:32}  {kind:7}  {licence:12}  {description}\n")
    };
    let line = |at: usize| {
        let entry = &offered.entries[at];
        let name = entry
            .plugin()
            .map_or(entry.name.clone(), |it| format!("{}:{}", it.name, entry.own_name));
        let kind = match (entry.is_skill(), entry.around.is_one_file) {
            (false, _) => "agent",
            (true, true) => "command",
            (true, false) => "skill",
        };
        row(&name, kind, entry.license.as_deref(), &entry.description)
    };
    let remote = offered.passed_over.remote.iter().filter(|_| asked.is_whole());
    let mut lines = Vec::from_iter(remote.map(|plugin| {
        let text = |key| plugin.entry.get(key).and_then(Value::as_str);
        row(&plugin.name, "plugin", text("license"), text("description").unwrap_or_default())
    }));
    if lines.is_empty() || !offered.entries.is_empty() {
        lines.extend(offer::entries(&fetched, &offered, asked)?.into_iter().map(line));
    }
    lines.sort();
    let mut notes = passed_over::notes(&offered, asked);
    for (origin, flaw) in &offered.flaws {
        if let Flaw::BadManifest(cause) = flaw {
            notes.push(format!("{} cannot be used: {cause}", origin.relative));
        }
    }
    lines.extend(notes.iter().map(|note| mask.printable(note) + "\n"));
    Ok(lines.concat())
}
