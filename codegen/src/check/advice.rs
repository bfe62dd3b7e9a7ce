//! Writes out the lines of config that settle a finding, ready to be pasted.

use std::collections::HashMap;

use serde_spanned::Spanned;
use skillbake_catalog::teams::EVERYONE;
use skillbake_text::{prefix, quoted};

use super::finding::{Advice, Finding};
use crate::config::{self, folder_key};
use crate::library::content::{Origin, join};
use crate::library::glob::{self, Pattern};
use crate::library::name;
use crate::parse::Library;

/// A longer list is not repeated in each finding.
const MAX_ITEMS: usize = 20;

pub(super) struct Adviser<'l> {
    library: &'l Library,
    /// The config's path.
    file: String,
    /// The key of each `[skill."…"]` as it is written, by the folder that it means.
    tables: HashMap<String, &'l str>,
}

/// Makes up names that no entry has, and none twice.
pub(super) struct FreeNames<'l> {
    library: &'l Library,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

/// Where some lines go, as an order, and the lines.
type Edit = (String, Vec<String>);

impl<'l> Adviser<'l> {
    pub fn of(library: &'l Library) -> Self {
        let keys = library.setup.config.skill.keys().map(|key| key.get_ref().as_str());
        let file = library.setup.layers[0].root.join(config::FILE).shown;
        Self { library, file, tables: keys.map(|key| (folder_key(key), key)).collect() }
    }

    pub fn write_out(&self, finding: &mut Finding) {
        let Some((purpose, advice)) = finding.advice.take() else { return };
        let config = &self.library.setup.config;
        let (order, lines) = match advice {
            Advice::Waive => self.waiver(finding),
            Advice::Exclude => {
                let pattern = glob::literal(&finding.place.origin().relative);
                self.extend(None, "exclude", texts(&config.exclude), &pattern)
            }
            Advice::Rename(folder, name) => self.fact(&folder, format!("name = {}", quoted(&name))),
            Advice::TurnOff(folder) => self.fact(&folder, "enabled = false".into()),
            Advice::StateLicence(folder, licence) => {
                let line = format!("license = {}", quoted(&licence));
                match folder {
                    Some(folder) => self.fact(&folder, line),
                    None => self.set(None, line),
                }
            }
            Advice::AllowLicence(licence) => {
                let allowed = config.licenses.iter().flatten().map(String::as_str);
                self.extend(None, "licenses", allowed, &licence)
            }
            Advice::GiveToEveryone(name) => {
                let header = format!("[team.{EVERYONE}]");
                match config.team.get(EVERYONE) {
                    Some(team) => self.extend(Some(&header), "skills", texts(&team.skills), &name),
                    None => self.append(vec![header, format!("skills = [{}]", quoted(&name))]),
                }
            }
        };
        finding.help += &format!("; {purpose}, {order}:");
        finding.config_lines = lines;
    }

    fn waiver(&self, finding: &Finding) -> Edit {
        let path = self.path(finding.place.origin());
        let path = if Pattern::new(&path).is_ok() { path } else { glob::literal(&path) };
        let mut lines = vec![
            "[[waiver]]".into(),
            format!("rule = {}", quoted(finding.rule.id)),
            format!("path = {}", quoted(&path)),
        ];
        lines.extend(finding.fingerprint.iter().map(|it| format!("fingerprint = {}", quoted(it))));
        lines.push("reason = \"Reviewed\"".into());
        self.append(lines)
    }

    /// TOML allows a table once, so a skill that has one gets the line there.
    fn fact(&self, folder: &Origin, line: String) -> Edit {
        let header = |key: &str| format!("[skill.{}]", quoted(key));
        let qualified = folder_key(&self.qualified(folder));
        match self.tables.get(&qualified).or(self.tables.get(&folder.relative)) {
            Some(key) => self.set(Some(&header(key)), line),
            None => self.append(vec![header(&self.path(folder)), line]),
        }
    }

    fn extend<'i>(
        &self,
        header: Option<&str>,
        key: &str,
        old: impl Iterator<Item = &'i str>,
        new: &str,
    ) -> Edit {
        let mut items = Vec::from_iter(old.take(MAX_ITEMS + 1).map(quoted));
        if items.len() > MAX_ITEMS {
            let order = format!("put this first in the list `{key}` {}", self.place(header));
            return (order, vec![quoted(new) + ","]);
        }
        items.push(quoted(new));
        self.set(header, format!("{key} = [{}]", items.join(", ")))
    }

    fn set(&self, header: Option<&str>, line: String) -> Edit {
        (format!("set this {}", self.place(header)), vec![line])
    }

    fn append(&self, lines: Vec<String>) -> Edit {
        (format!("add this to the end of {}", self.file), lines)
    }

    fn place(&self, header: Option<&str>) -> String {
        match header {
            Some(header) => format!("under {header} in {}", self.file),
            None => format!("at the top of {}", self.file),
        }
    }

    /// A path without its layer's name would mean that path in every layer.
    fn path(&self, origin: &Origin) -> String {
        if self.library.setup.layers.len() == 1 && !origin.relative.is_empty() {
            origin.relative.clone()
        } else {
            self.qualified(origin)
        }
    }

    fn qualified(&self, origin: &Origin) -> String {
        join(self.library.setup.layers[origin.layer].qualifier(), &origin.relative)
    }
}

impl<'l> FreeNames<'l> {
    pub fn of(library: &'l Library) -> Self {
        Self { library, numbers: HashMap::new() }
    }

    /// `name` with a number, in at most `length` characters.
    pub fn near(&mut self, name: &str, length: usize) -> String {
        const ROOM_FOR_NUMBER: usize = "-999".len();

        let slug = name::slug(name);
        let stem = prefix(&slug, length - ROOM_FOR_NUMBER).trim_end_matches('-');
        let number = self.numbers.entry(stem.into()).or_insert(1);
        loop {
            *number += 1;
            let candidate = format!("{stem}-{number}");
            if self.library.index.named(&candidate).is_none() {
                return candidate;
            }
        }
    }
}

fn texts(list: &[Spanned<String>]) -> impl Iterator<Item = &str> {
    list.iter().map(|item| item.get_ref().as_str())
}
