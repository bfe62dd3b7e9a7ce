//! Puts a source's files into a temporary folder.
//!
//! A repository's file that is not fetched yet has a stand-in there, which holds its id. So the
//! folder has every name, and two files are alike exactly if their real contents are.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::{fs, io, mem};

use skillbake_files::digest::Digest;
use skillbake_files::{disk, scratch, untrusted};
use skillbake_text::visible;

use super::address::{Address, Place};
use super::error::Error;
use super::files::{Files, temporary_folder};
use super::folder;
use super::limits::{MAX_BYTES, MAX_FILE, MAX_FILES, TOO_LARGE};
use super::submodules::{self, Submodule};
use super::tree::{Plan, Tree};
use crate::commands::git::{Download, Item};
use crate::config;
use crate::discover::checkout::Kind;
use crate::discover::{REGISTRY, is_licence};
use crate::library::content::file_name;
use crate::library::lfs::Pointer;
use crate::library::upstream;

/// The files whose content may decide which entries a source has, in lower case.
const DECIDING: [&str; 7] = [
    "skill.md",
    "index.md",
    "plugin.json",
    "marketplace.json",
    ".gitignore",
    submodules::FILE,
    REGISTRY,
];

pub struct Fetched<'f> {
    pub folder: PathBuf,
    pub commit: Option<String>,
    /// Each path that is not there, with the reason.
    pub left_out: Vec<(String, &'static str)>,
    pub submodules: Vec<Submodule>,
    /// The paths of the executable files, which the folder cannot tell on every system.
    pub executable: HashSet<String>,
    /// Why Git LFS did not give a file.
    pub lfs_failure: Option<String>,
    address: &'f Address,
    held: Option<&'f Files>,
    download: Option<Download>,
    stand_ins: BTreeMap<String, Item>,
    /// Those whose files Git LFS has not been asked for, each with its own id.
    pointers: BTreeMap<String, (String, Pointer)>,
    bytes: u64,
    _temporary: scratch::Folder,
}

/// The folder is called `name`, which a skill at its root then has too. No content that is `held`
/// already is fetched again.
pub fn fetch<'f>(
    address: &'f Address,
    rev: Option<&str>,
    name: &str,
    held: Option<&'f Files>,
) -> Result<Fetched<'f>, Error> {
    if let Some(rev) = rev
        && !is_valid_rev(rev)
    {
        return Err(Error::BadRevision(visible(rev)));
    }
    let temporary = temporary_folder()?;
    let into = fs::canonicalize(temporary.path()).unwrap_or(temporary.path().into()).join(name);
    fs::create_dir(&into).map_err(|error| disk::Error::new("create", &into, error))?;
    let mut fetched = Fetched {
        folder: into,
        commit: None,
        left_out: Vec::new(),
        submodules: Vec::new(),
        executable: HashSet::new(),
        lfs_failure: None,
        address,
        held,
        download: None,
        stand_ins: BTreeMap::new(),
        pointers: BTreeMap::new(),
        bytes: 0,
        _temporary: temporary,
    };
    match &address.place {
        Place::Folder(_) if rev.is_some() => {
            return Err(Error::NoRevisions(address.stored.clone()));
        }
        Place::Folder(from) => {
            let tree = Tree::new(folder::list(from)?, folder::read)?;
            for (path, item) in fetched.admit(tree.whole()?) {
                fetched.create(&path, item, &folder::read(item)?)?;
            }
        }
        Place::Repository(url) => fetched.start(url, rev.unwrap_or("HEAD"))?,
    }
    Ok(fetched)
}

impl Fetched<'_> {
    /// The paths at which the folder has something other than the real file, which `fill` may get.
    pub fn awaited(&self) -> impl Iterator<Item = &str> {
        self.stand_ins.keys().chain(self.pointers.keys()).map(String::as_str)
    }

    pub fn is_awaited(&self, path: &str) -> bool {
        self.stand_ins.contains_key(path) || self.pointers.contains_key(path)
    }

    /// Puts the real files at some paths, and returns whether any was awaited.
    pub fn fill(&mut self, paths: &[String]) -> Result<bool, Error> {
        // On some disks, folders whose names differ only in their case are one, under either name.
        let wanted: HashSet<_> = paths.iter().map(|path| path.to_lowercase()).collect();
        let paths = self.awaited().filter(|path| wanted.contains(&path.to_lowercase()));
        let paths = Vec::from_iter(paths.map(str::to_owned));
        if paths.is_empty() {
            return Ok(false);
        }
        let Some(mut download) = self.download.take() else { return Ok(false) };
        self.replace_stand_ins(&mut download, &paths)?;
        self.replace_pointers(&download, &paths)?;
        self.download = Some(download);
        Ok(true)
    }

    fn start(&mut self, url: &str, rev: &str) -> Result<(), Error> {
        let address = self.address;
        let failed = |error| address.failure(&error);
        let mut download = Download::start(url, address.refs(url)?, rev).map_err(failed)?;
        let mut items = download.list().map_err(failed)?;
        if items.len() > MAX_FILES {
            return Err(Error::TooLarge);
        }
        let files = || items.iter().filter(|(_, item)| item.kind != Kind::Submodule);
        if let Some(held) = self.held
            && files().any(|(_, item)| download.size(&item.id).is_none())
        {
            download.supply(held.values().map(|file| &*file.bytes)).map_err(failed)?;
        }
        let first = files().filter(|(path, item)| item.kind == Kind::Link || is_deciding(path));
        download.get(first.map(|(_, item)| &*item.id)).map_err(failed)?;
        for (_, item) in &mut items {
            item.size = download.size(&item.id).unwrap_or(0);
        }

        let mut objects = download.objects().map_err(failed)?;
        let tree = Tree::new(items, |item| objects.read(item).map_err(failed))?;
        let plan = tree.whole()?;
        self.submodules = name_submodules(&tree, &plan, &download, url);
        for (path, item) in self.admit(plan) {
            if download.size(&item.id).is_some() {
                let content = objects.read(item).map_err(failed)?;
                if self.create(&path, item, &content)? {
                    self.note_pointer(path, item, &content);
                }
            } else if self.create(&path, item, format!("{}\n", item.id).as_bytes())? {
                self.stand_ins.insert(path, item.clone());
            }
        }
        drop(objects);
        self.commit = Some(download.commit.clone());
        self.download = Some(download);
        // A link may give such a name to any file.
        let deciding = self.awaited().filter(|path| is_deciding(path));
        self.fill(&Vec::from_iter(deciding.map(str::to_owned))).map(drop)
    }

    /// The files of a plan that are to be written.
    fn admit<'t>(&mut self, plan: Plan<'t>) -> Vec<(String, &'t Item)> {
        let Plan { mut files, left_out, bytes, .. } = plan;
        (self.left_out, self.bytes) = (left_out, bytes);
        // The source's own config must not decide how it is read.
        files.retain(|(path, _)| {
            path != config::FILE && !path.split('/').any(|it| it.starts_with(upstream::RESERVED))
        });
        files
    }

    /// Returns whether the path is one that can be written.
    fn create(&mut self, path: &str, item: &Item, content: &[u8]) -> Result<bool, Error> {
        let Some(inside) = untrusted::confined(path) else {
            self.left_out.push((path.into(), "its name is not one that every system can have"));
            return Ok(false);
        };
        let is_executable = item.kind == Kind::Executable;
        match untrusted::create(&self.folder.join(inside), content, is_executable) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                self.left_out.push((path.into(), "another file's name differs only in its case"));
                return Ok(false);
            }
            created => created.map_err(|error| disk::Error::new("write", path.as_ref(), error))?,
        }
        if is_executable {
            self.executable.insert(path.into());
        }
        Ok(true)
    }

    fn note_pointer(&mut self, path: String, item: &Item, content: &[u8]) {
        if let Some(pointer) = Pointer::read(content) {
            self.pointers.insert(path, (item.id.clone(), pointer));
        }
    }

    /// A file that has the same content as one of these becomes real too, so that they stay alike.
    fn replace_stand_ins(
        &mut self,
        download: &mut Download,
        paths: &[String],
    ) -> Result<(), Error> {
        let address = self.address;
        let failed = |error| address.failure(&error);
        let ids = paths.iter().filter_map(|path| Some(&*self.stand_ins.get(path)?.id));
        download.get(ids).map_err(failed)?;
        let mut objects = download.objects().map_err(failed)?;
        for (path, item) in mem::take(&mut self.stand_ins) {
            let Some(size) = download.size(&item.id) else {
                self.stand_ins.insert(path, item);
                continue;
            };
            if self.make_room(&path, size)? {
                let item = Item { size, ..item };
                let content = objects.read(&item).map_err(failed)?;
                self.overwrite(&path, &content)?;
                self.note_pointer(path, &item, &content);
            }
        }
        Ok(())
    }

    /// A pointer whose file cannot be had stays as it is.
    fn replace_pointers(&mut self, download: &Download, paths: &[String]) -> Result<(), Error> {
        let ids: HashSet<_> =
            paths.iter().filter_map(|path| Some(self.pointers.get(path)?.0.clone())).collect();
        let mut wanted = Vec::new();
        for (path, (id, pointer)) in mem::take(&mut self.pointers) {
            if !ids.contains(&id) {
                self.pointers.insert(path, (id, pointer));
            } else if self.make_room(&path, pointer.size)? {
                wanted.push((path, id, pointer.digest));
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let held = self.held.into_iter().flat_map(Files::values);
        let held: HashMap<_, _> = held.map(|it| (Digest::of(&it.bytes).hex(), &it.bytes)).collect();
        let absent = wanted.iter().filter(|(_, _, digest)| !held.contains_key(digest));
        let absent = Vec::from_iter(absent.map(|(_, id, _)| id.as_str()));
        if !absent.is_empty()
            && let Err(error) = download.get_from_lfs(absent.into_iter())
        {
            self.lfs_failure = Some(self.address.without_secrets(&error));
        }
        for (path, _, digest) in wanted {
            let content = held.get(&digest).map(|it| it.to_vec());
            if let Some(content) = content.or_else(|| download.read_from_lfs(&digest))
                && Digest::of(&content).hex() == digest
            {
                self.overwrite(&path, &content)?;
            }
        }
        Ok(())
    }

    /// Counts a file whose size is known only now. If that is too large, it leaves the folder.
    fn make_room(&mut self, path: &str, size: u64) -> Result<bool, Error> {
        if size > MAX_FILE {
            fs::remove_file(self.folder.join(path))
                .map_err(|error| disk::Error::new("remove", path.as_ref(), error))?;
            self.left_out.push((path.into(), TOO_LARGE));
            return Ok(false);
        }
        self.bytes += size;
        if self.bytes > MAX_BYTES { Err(Error::TooLarge) } else { Ok(true) }
    }

    fn overwrite(&self, path: &str, content: &[u8]) -> Result<(), disk::Error> {
        fs::write(self.folder.join(path), content)
            .map_err(|error| disk::Error::new("write", path.as_ref(), error))
    }
}

/// A revision must not read as an option of git's, or as a pair of references.
fn is_valid_rev(rev: &str) -> bool {
    let is_forbidden = |c: char| c.is_control() || ":*^~ ".contains(c);
    !rev.is_empty() && !rev.starts_with(['-', '+']) && !rev.contains(is_forbidden)
}

/// Whether a file is fetched before the source is first read. The usual places of commands and
/// agents only save a round.
fn is_deciding(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_in_usual_place = path.split('/').any(|part| matches!(part, "commands" | "agents"));
    DECIDING.contains(&&*name) || is_licence(&name) || (is_in_usual_place && name.ends_with(".md"))
}

fn name_submodules(tree: &Tree, plan: &Plan<'_>, download: &Download, url: &str) -> Vec<Submodule> {
    // Without a file that git can read, they are named by their paths alone.
    let settings = tree.items.get(submodules::FILE).and_then(|it| download.settings(&it.id).ok());
    let urls = submodules::urls(&settings.unwrap_or_default(), url);
    let submodule = |(path, own_path): &(String, &str)| Submodule {
        path: path.clone(),
        commit: tree.items[*own_path].id.clone(),
        url: urls.get(*own_path).cloned(),
    };
    plan.submodules.iter().map(submodule).collect()
}
