//! `add --list`.

use std::fs;
use std::path::Path;

use skillbake_text::{one_line, shorten};

use super::address::Address;
use super::error::Error;
use super::request::Request;
use super::{fetch, offer};
use crate::check::mask::Mask;
use crate::library::selection::Selection;
use crate::library::upstream::Upstream;

/// What a source offers, a line for each skill, command and agent, with its kind and licence.
pub fn list(request: &Request, library: &Path) -> Result<String, Error> {
    let library = fs::canonicalize(library).or(std::path::absolute(library)).unwrap_or_default();
    let address = Address::typed(&request.source, &library)?;
    let asked = request.onto(&address, Upstream::default());
    let mut fetched = fetch::fetch(&address, asked.rev.as_deref(), &address.name(), None)?;
    let offered = offer::outline(&mut fetched, &asked)?;
    let mask = Mask::of_library(&offered, &Selection::default());
    let line = |at: usize| {
        let entry = &offered.entries[at];
        let name = entry
            .plugin()
            .map_or(entry.name.clone(), |it| format!("{}:{}", it.name, entry.own_name));
        let description = mask.printable(&one_line(&entry.description));
        let kind = match (entry.is_skill(), entry.around.is_one_file) {
            (false, _) => "agent",
            (true, true) => "command",
            (true, false) => "skill",
        };
        let licence = mask.printable(&one_line(entry.license.as_deref().unwrap_or("unknown")));
        let (licence, description) = (shorten(&licence, 30), shorten(&description, 80));
        format!("{name:32}  {kind:7}  {licence:12}  {description}\n")
    };
    let mut lines: Vec<_> =
        offer::entries(&fetched, &offered, &asked)?.into_iter().map(line).collect();
    lines.sort();
    Ok(lines.concat())
}
