//! What `.gitignore` files say, from a repository's root down, or else from a layer's.
//!
//! Global and per-clone rules are not read: they would make a library differ between two machines.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Flaw, Found, reader};
use crate::library::content::Origin;

const FILE: &str = ".gitignore";
/// A compiled pattern takes hundreds of times the room of its text.
const MAX_FILE: u64 = 256 << 10;

/// Which rules hold for a layer.
#[derive(Clone, Copy, PartialEq)]
pub enum Honour {
    All,
    /// All but those, such as `vendor/*`, that match everything at the layer's root.
    AllButBlankets,
    /// Nor those from above the layer that empty any folder, as `vendor/skills/*` does.
    AllButOuterBlankets,
    Nothing,
}

/// The rules for one layer's walk. Each file is read once.
pub struct Ignores<'i> {
    root: &'i Origin,
    honour: Honour,
    scopes: Mutex<HashMap<OsString, Arc<OnceLock<Scope>>>>,
    /// The files that were read, and those that could not be.
    found: Mutex<Found>,
}

/// The rules for the entries of one folder.
#[derive(Clone, Default)]
pub struct Scope {
    /// Whether the folder is in a repository or in the layer.
    is_governed: bool,
    innermost: Option<Arc<Rules>>,
}

struct Rules {
    patterns: Gitignore,
    outer: Option<Arc<Rules>>,
}

impl<'i> Ignores<'i> {
    pub fn new(root: &'i Origin, honour: Honour) -> Self {
        Self { root, honour, scopes: Mutex::default(), found: Mutex::default() }
    }

    /// `folder` is a real path.
    pub fn scope(&self, folder: &Path) -> Scope {
        if self.honour == Honour::Nothing {
            return Scope::default();
        }
        let slot = self.scopes.lock().unwrap().entry(folder.into()).or_default().clone();
        slot.get_or_init(|| self.read_scope(folder)).clone()
    }

    /// Whether a real path is ignored, or a folder between it and `bound`.
    pub fn covers(&self, bound: &Path, path: &Path, is_folder: bool) -> bool {
        path.ancestors().take_while(|above| *above != bound).any(|above| {
            let scope = above.parent().map(|parent| self.scope(parent));
            scope.is_some_and(|scope| scope.ignores(above, is_folder || above != path))
        })
    }

    pub fn finish(self) -> Found {
        let mut found = self.found.into_inner().unwrap();
        found.inputs.sort();
        found
    }

    fn read_scope(&self, folder: &Path) -> Scope {
        let mut scope = if folder.join(".git").exists() {
            Scope { is_governed: true, innermost: None }
        } else {
            folder.parent().map(|parent| self.scope(parent)).unwrap_or_default()
        };
        scope.is_governed |= folder == self.root.disk;
        let file = folder.join(FILE);
        if !scope.is_governed || !file.is_file() {
            return scope;
        }
        let origin = match file.strip_prefix(&self.root.disk) {
            Ok(inside) => self.root.join(&inside.to_string_lossy().replace('\\', "/")),
            Err(_) => {
                Origin { shown: file.display().to_string(), disk: file, ..self.root.join(FILE) }
            }
        };
        match self.read_rules(folder, &origin) {
            Ok(patterns) => {
                scope.innermost = Some(Arc::new(Rules { patterns, outer: scope.innermost }));
            }
            Err(flaw) => self.found.lock().unwrap().flaw(&origin, flaw),
        }
        self.found.lock().unwrap().inputs.push(origin.disk);
        scope
    }

    fn read_rules(&self, folder: &Path, file: &Origin) -> Result<Gitignore, Flaw> {
        let content = reader::read(file, MAX_FILE)?;
        let is_lenient =
            matches!(self.honour, Honour::AllButBlankets | Honour::AllButOuterBlankets);
        let spares_layer = is_lenient && self.root.disk.starts_with(folder);
        let mut builder = GitignoreBuilder::new(folder);
        for line in String::from_utf8_lossy(content.scannable()).lines() {
            if !(spares_layer && self.is_blanket(folder, line)) {
                // Git too passes over a pattern that it cannot read.
                let _ = builder.add_line(None, line);
            }
        }
        builder.build().map_err(|error| Flaw::Unreadable(error.to_string()))
    }

    /// Whether a line of the `.gitignore` in `folder` may be what leaves the layer empty.
    fn is_blanket(&self, folder: &Path, line: &str) -> bool {
        let last_segment = line.trim_end().trim_end_matches('/').rsplit('/').next();
        if !matches!(last_segment, Some("*" | "**")) {
            return false;
        }
        if self.honour == Honour::AllButOuterBlankets && folder != self.root.disk {
            return true;
        }
        let mut builder = GitignoreBuilder::new(folder);
        let _ = builder.add_line(None, line);
        let any_folder = self.root.disk.join("any-name");
        builder.build().is_ok_and(|pattern| !pattern.matched(&any_folder, true).is_none())
    }
}

impl Scope {
    /// Whether an entry of the folder is ignored. The innermost file that speaks of it decides.
    pub fn ignores(&self, entry: &Path, is_folder: bool) -> bool {
        let all = std::iter::successors(self.innermost.as_deref(), |rules| rules.outer.as_deref());
        let mut verdicts = all.map(|rules| rules.patterns.matched(entry, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
