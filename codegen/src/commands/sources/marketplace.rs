//! Follows a marketplace's entry to the repository that has the plugin.

use std::path::Path;

use serde_json::{Map, Value};
use skillbake_catalog::names;
use skillbake_files::paths;

use super::address::{Address, Place};
use super::error::Error;
use super::{choose, fetch};
use crate::discover::Flaw;
use crate::library::plugin::{NEVER_RUN, Remote};
use crate::library::upstream::{Listed, Upstream};

/// The keys of an entry that are recorded. Others may hold a server's settings.
const RECORDED: [&str; 8] =
    ["name", "version", "license", "author", "strict", "skills", "commands", "agents"];

pub struct Marketplace<'m> {
    address: &'m Address,
    pub rev: Option<String>,
    commit: Option<String>,
    library: &'m Path,
    remote: Vec<Remote>,
    /// Why its manifest cannot be used.
    fault: Option<String>,
}

impl<'m> Marketplace<'m> {
    pub fn fetch(
        address: &'m Address,
        rev: Option<String>,
        library: &'m Path,
    ) -> Result<Self, Error> {
        let fetched = fetch::fetch(address, rev.as_deref(), &address.name(), None)?;
        let offered = choose::read(&fetched.folder, &Upstream::default())?;
        let fault = offered.flaws.into_iter().find_map(|(origin, flaw)| match flaw {
            Flaw::BadManifest(cause) if origin.relative.ends_with("marketplace.json") => {
                Some(cause)
            }
            _ => None,
        });
        let (commit, remote) = (fetched.commit.clone(), offered.passed_over.remote);
        Ok(Self { address, rev, commit, library, remote, fault })
    }

    pub fn led_to(&self, source: &Upstream) -> bool {
        source.listed.as_ref().is_some_and(|listed| self.address.is(&listed.marketplace))
    }

    /// Where a plugin is now, and `earlier` as the request for it there.
    pub fn locate(&self, plugin: &str, earlier: Upstream) -> Result<(Address, Upstream), Error> {
        let remote = self.remote.iter().find(|remote| names::same(&remote.name, plugin));
        let entry = match (remote, &self.fault) {
            (Some(remote), _) => &remote.entry,
            (None, Some(fault)) => return Err(Error::BadMarketplace(plugin.into(), fault.clone())),
            (None, None) => return Err(Error::Unlisted(plugin.into())),
        };
        let source = entry.get("source").unwrap_or(&Value::Null);
        let refuse =
            |given: &str| Error::NoRepository { plugin: plugin.into(), given: given.into() };

        let text = |key: &str| source[key].as_str().filter(|text| !text.is_empty());
        let url = match text("source") {
            None => source.as_str().or(text("url")),
            Some("github") => text("repo"),
            Some("url" | "git" | "git-subdir") => text("url"),
            Some(kind) => return Err(refuse(&format!("a source of the kind `{kind}`"))),
        };
        let url = url.ok_or_else(|| refuse("no address"))?;
        let url = if url.contains(':') { url.into() } else { format!("https://github.com/{url}") };
        if url.contains("/../") {
            return Err(refuse("a path that leads out of the marketplace"));
        }
        let address = Address::stored(&url, self.library)?;
        // A stranger's marketplace must not choose what is copied from this machine.
        if is_local(&address) && !is_local(self.address) {
            return Err(refuse("a folder of this machine"));
        }
        let folder = paths::normalise(text("path").unwrap_or_default());
        if paths::escapes(&folder) {
            return Err(refuse("a path that leads out of the repository"));
        }

        let listed = Listed {
            marketplace: self.address.stored.clone(),
            rev: self.rev.clone(),
            commit: self.commit.clone(),
            folder,
            entry: recorded(entry),
        };
        let asked = Upstream {
            repository: address.stored.clone(),
            rev: text("sha").or(text("ref")).map(str::to_owned),
            plugins: vec![plugin.into()],
            listed: Some(listed),
            ..earlier
        };
        Ok((address, asked))
    }
}

fn is_local(address: &Address) -> bool {
    let Place::Repository(url) = &address.place else { return true };
    let is_file = url.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
    is_file || Path::new(url).is_absolute()
}

fn recorded(entry: &Map<String, Value>) -> Map<String, Value> {
    let mut kept = entry.clone();
    kept.retain(|key, _| RECORDED.contains(&key.as_str()));
    let left_out = NEVER_RUN.iter().map(|(key, ..)| *key).filter(|key| entry.contains_key(*key));
    let left_out = Vec::from_iter(left_out);
    if !left_out.is_empty() {
        kept.insert("left_out".into(), left_out.into());
    }
    kept
}
