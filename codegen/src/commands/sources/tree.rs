//! Plans where a source's files go, with a copy in the place of each link.

use std::collections::{BTreeMap, HashMap};

use super::error::Error;
use super::limits::{MAX_BYTES, MAX_FILE, MAX_FILES, MAX_LINK, TOO_LARGE};
use crate::commands::git::Item;
use crate::discover::checkout::Kind;
use crate::library::content::{ancestors, below, join};

/// Links may lead in a circle.
const MAX_HOPS: usize = 40;

/// What a source holds.
pub struct Tree {
    pub items: BTreeMap<String, Item>,
    links: HashMap<String, String>,
}

/// What is to be written.
#[derive(Default)]
pub struct Plan<'t> {
    pub files: Vec<(String, &'t Item)>,
    pub left_out: Vec<(String, &'static str)>,
    /// Where each would be, and its own path.
    pub submodules: Vec<(String, &'t str)>,
    pub bytes: u64,
    steps: usize,
}

impl Tree {
    /// `read` gives a link's target.
    pub fn new(
        items: Vec<(String, Item)>,
        mut read: impl FnMut(&Item) -> Result<Vec<u8>, Error>,
    ) -> Result<Self, Error> {
        let mut links = HashMap::new();
        for (path, item) in &items {
            if item.kind == Kind::Link && item.size <= MAX_LINK {
                links.insert(path.clone(), String::from_utf8_lossy(&read(item)?).into());
            }
        }
        Ok(Self { items: items.into_iter().collect(), links })
    }

    pub fn whole(&self) -> Result<Plan<'_>, Error> {
        let mut plan = Plan::default();
        self.plan("", "", &mut Vec::new(), &mut plan)?;
        Ok(plan)
    }

    /// Plans a copy of what is at `from`. `trail` has the links that led here.
    fn plan<'t>(
        &'t self,
        from: &str,
        to: &str,
        trail: &mut Vec<&'t str>,
        plan: &mut Plan<'t>,
    ) -> Result<(), Error> {
        for (path, item) in self.under(from) {
            let inside = below(path, from).unwrap_or_default();
            let copy = if inside.is_empty() { to.into() } else { join(to, inside) };
            plan.steps += 1;
            if plan.steps > MAX_FILES || plan.bytes > MAX_BYTES {
                return Err(Error::TooLarge);
            }
            match item.kind {
                Kind::Submodule => plan.submodules.push((copy, path)),
                Kind::Link => {
                    let Some(target) = self.resolve(path) else {
                        plan.left_out
                            .push((copy, "a link that leads out of the source, or nowhere"));
                        continue;
                    };
                    let is_circle =
                        trail.contains(&path.as_str()) || below(path, &target).is_some();
                    if !is_circle && trail.len() < MAX_HOPS && !self.is_mirror(&copy, &target) {
                        trail.push(path);
                        self.plan(&target, &copy, trail, plan)?;
                        trail.pop();
                    }
                }
                _ if item.size > MAX_FILE => plan.left_out.push((copy, TOO_LARGE)),
                _ => {
                    plan.bytes += item.size;
                    plan.files.push((copy, item));
                }
            }
        }
        Ok(())
    }

    /// Whether a link only shows a folder a second time, as `.claude/skills` does for one agent.
    fn is_mirror(&self, link: &str, target: &str) -> bool {
        let is_hidden = link.split('/').any(|part| part.starts_with('.'));
        let is_skill = |folder: &str| self.items.contains_key(&join(folder, "SKILL.md"));
        is_hidden && !self.items.contains_key(target) && !ancestors(link).skip(1).any(is_skill)
    }

    fn under<'t>(&'t self, path: &str) -> impl Iterator<Item = (&'t String, &'t Item)> + use<'t> {
        let start = if path.is_empty() { String::new() } else { format!("{path}/") };
        let inside = self.items.range(start.clone()..);
        let inside = inside.take_while(move |(file, _)| file.starts_with(&start));
        self.items.get_key_value(path).into_iter().chain(inside)
    }

    /// Where a path leads through every link, if that is to something in the source.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut real = Vec::new();
        let mut pending: Vec<_> = path.rsplit('/').collect();
        let mut hops = 0;
        while let Some(part) = pending.pop() {
            match part {
                "" | "." => continue,
                ".." => real.truncate(real.len().checked_sub(1)?),
                name => real.push(name),
            }
            if let Some(target) = self.links.get(&real.join("/")) {
                hops += 1;
                if hops > MAX_HOPS || target.starts_with(['/', '\\']) {
                    return None;
                }
                real.pop();
                pending.extend(target.rsplit(['/', '\\']));
            }
        }
        let real = real.join("/");
        self.under(&real).next().map(|_| real)
    }
}
