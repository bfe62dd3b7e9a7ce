//! Puts a source's files into a temporary folder, with a copy in the place of each link.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use skillbake_files::{caches, disk, scratch, untrusted};
use skillbake_text::visible;

use super::address::{Address, Place};
use super::error::Error;
use super::files::{path_below, temporary_folder};
use super::limits::{MAX_BYTES, MAX_FILES};
use crate::commands::git::{self, Item, Repository};
use crate::config;
use crate::discover::checkout::{Checkouts, Kind};
use crate::library::content::{ancestors, below, join};
use crate::library::{plugin, upstream};

const MAX_FILE: u64 = 64 << 20;
const MAX_LINK: u64 = 4096;
/// Links may lead in a circle.
const MAX_HOPS: usize = 40;

pub struct Fetched {
    pub folder: PathBuf,
    pub commit: Option<String>,
    /// Each path that is not there, with the reason.
    pub left_out: Vec<(String, &'static str)>,
    /// The paths of the executable files, which the folder cannot tell on every system.
    pub executable: HashSet<String>,
    _temporary: scratch::Folder,
}

struct Written {
    left_out: Vec<(String, &'static str)>,
    executable: HashSet<String>,
}

type Read<'r> = dyn FnMut(&Item) -> Result<Vec<u8>, Error> + 'r;

/// What a source holds.
struct Tree {
    items: BTreeMap<String, Item>,
    links: HashMap<String, String>,
}

/// What is to be written.
#[derive(Default)]
struct Plan<'t> {
    files: Vec<(String, &'t Item)>,
    left_out: Vec<(String, &'static str)>,
    bytes: u64,
    steps: usize,
}

/// The folder is called `name`, which a skill at its root then has too.
pub fn fetch(address: &Address, rev: Option<&str>, name: &str) -> Result<Fetched, Error> {
    if let Some(rev) = rev
        && !is_valid_rev(rev)
    {
        return Err(Error::BadRevision(visible(rev)));
    }
    let temporary = temporary_folder()?;
    let folder = fs::canonicalize(temporary.path()).unwrap_or(temporary.path().into()).join(name);
    let (commit, Written { left_out, executable }) = match &address.place {
        Place::Folder(_) if rev.is_some() => {
            return Err(Error::NoRevisions(address.stored.clone()));
        }
        Place::Folder(from) => (None, write(list(from)?, &mut read_from_disk, &folder)?),
        Place::Repository(url) => {
            let failed = |error: git::Error| Error::Fetch {
                address: address.stored.clone(),
                said: address.hide_credentials(&error.to_string()),
            };
            let store = temporary_folder()?;
            let repository = Repository::create(store.path()).map_err(failed)?;
            let commit = repository.fetch(url, rev.unwrap_or("HEAD")).map_err(failed)?;
            let items = repository.list(&commit).map_err(failed)?;
            let mut objects = repository.objects().map_err(failed)?;
            (Some(commit), write(items, &mut |item| objects.read(item).map_err(failed), &folder)?)
        }
    };
    Ok(Fetched { folder, commit, left_out, executable, _temporary: temporary })
}

/// A revision must not read as an option of git's, or as a pair of references.
fn is_valid_rev(rev: &str) -> bool {
    !rev.is_empty() && !rev.starts_with(['-', '+']) && !rev.contains([':', '*', '^', '~', ' '])
}

/// What a folder holds, as git would list it.
fn list(folder: &Path) -> Result<Vec<(String, Item)>, Error> {
    let folder =
        &fs::canonicalize(folder).map_err(|error| disk::Error::new("read", folder, error))?;
    let checkouts = Checkouts::default();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).git_ignore(true).git_exclude(true);
    // The rules above the folder count only in a repository, and only up to its root.
    let is_in_repository = folder.ancestors().any(|above| above.join(".git").exists());
    walk.parents(is_in_repository).require_git(is_in_repository).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !caches::is_cache(entry.path(), is_folder)
    });
    let mut items = Vec::new();
    for entry in walk.build() {
        let unreadable = |error| disk::Error::new("read", folder, io::Error::other(error));
        let entry = entry.map_err(unreadable)?;
        let about = entry.metadata().map_err(unreadable)?;
        let kind = match about.file_type() {
            kind if kind.is_symlink() => Kind::Link,
            kind if !kind.is_file() => continue,
            _ => kind_of_file(entry.path(), &about, &checkouts),
        };
        let item = Item { kind, size: about.len(), id: entry.path().to_string_lossy().into() };
        items.push((path_below(folder, entry.path()), item));
        if items.len() > MAX_FILES {
            return Err(Error::TooLarge);
        }
    }
    Ok(items)
}

fn kind_of_file(file: &Path, about: &fs::Metadata, checkouts: &Checkouts) -> Kind {
    let in_index = checkouts.kind(file);
    if in_index == Some(Kind::Link) && about.len() <= MAX_LINK {
        return Kind::Link;
    }
    let is_script = || {
        let mut start = [0; 2];
        let read =
            disk::open(file).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
        read.is_ok() && start == *b"#!"
    };
    let known = checkouts.execute_bit(file, about).or(in_index.map(|it| it == Kind::Executable));
    if known.unwrap_or_else(is_script) { Kind::Executable } else { Kind::File }
}

fn read_from_disk(item: &Item) -> Result<Vec<u8>, Error> {
    let path = Path::new(&item.id);
    if !path.is_symlink() {
        return Ok(disk::read(path)?);
    }
    let target = fs::read_link(path).map_err(|error| disk::Error::new("read", path, error))?;
    Ok(target.into_os_string().into_encoded_bytes())
}

fn write(items: Vec<(String, Item)>, read: &mut Read<'_>, into: &Path) -> Result<Written, Error> {
    let mut tree = Tree { items: items.into_iter().collect(), links: HashMap::new() };
    for (path, item) in &tree.items {
        if item.kind == Kind::Link && item.size <= MAX_LINK {
            tree.links.insert(path.clone(), String::from_utf8_lossy(&read(item)?).into());
        }
    }
    let mut plan = Plan::default();
    tree.plan("", "", &mut Vec::new(), &mut plan)?;
    fs::create_dir(into).map_err(|error| disk::Error::new("create", into, error))?;
    let mut executable = HashSet::new();
    for (path, item) in plan.files {
        // The source's own config must not decide how it is read.
        if path == config::FILE || path.split('/').any(|part| part.starts_with(upstream::RESERVED))
        {
            continue;
        }
        let Some(inside) = untrusted::confined(&path) else {
            plan.left_out.push((path, "its name is not one that every system can have"));
            continue;
        };
        match untrusted::create(&into.join(inside), &read(item)?, item.kind == Kind::Executable) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                plan.left_out.push((path, "another file's name differs only in its case"));
            }
            Err(error) => return Err(disk::Error::new("write", path.as_ref(), error).into()),
            Ok(()) if item.kind == Kind::Executable => _ = executable.insert(path),
            Ok(()) => {}
        }
    }
    Ok(Written { left_out: plan.left_out, executable })
}

impl Tree {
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
                Kind::Submodule => plan.left_out.push((copy, "a submodule; add its repository")),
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
                _ if item.size > MAX_FILE => plan.left_out.push((copy, "larger than 64 MiB")),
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
        let has = |folder: &str, file| self.items.contains_key(&join(folder, file));
        let is_needed = |folder: &str| {
            has(folder, "SKILL.md") || (has(folder, plugin::MANIFEST) && !link.starts_with('.'))
        };
        !self.items.contains_key(target) && !ancestors(link).skip(1).any(is_needed)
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
