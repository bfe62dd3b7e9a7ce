//! Walks a layer's folders, telling skills from their files and following links with care.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Flaw, Folder, Globs, Member, Sources, admit};
use super::{MAX_ENTRY, MAX_FILE, MAX_LIBRARY, MAX_SKILLS};
use crate::report::LeftOut;
use crate::source::{Origin, Source, below, file_name};
use crate::{Selection, config, parse};

/// Links can make a small tree endless. No real library has this many files and folders.
const MAX_STEPS: usize = 2_000_000;

pub fn read_layers(
    sources: &mut Sources,
    exclude: &Globs,
    selection: &Selection,
    on_entry: &dyn Fn(&Arc<Source>),
) {
    let mut walk = Walk {
        sources,
        exclude,
        selection,
        on_entry,
        open: Vec::new(),
        trail: Vec::new(),
        bounds: Vec::new(),
        visited: HashMap::new(),
        files: HashMap::new(),
        links: VecDeque::new(),
        bytes: 0,
        steps: 0,
    };
    for layer in 0..walk.sources.layers.len() {
        walk.layer(layer);
    }
}

struct Walk<'w> {
    sources: &'w mut Sources,
    exclude: &'w Globs,
    selection: &'w Selection,
    on_entry: &'w dyn Fn(&Arc<Source>),
    /// The skills that enclose the current folder, outermost first, as indexes of folders.
    open: Vec<usize>,
    /// The real paths of the folders that the walk is inside.
    trail: Vec<PathBuf>,
    /// The real folders that a link inside a skill may lead into.
    bounds: Vec<PathBuf>,
    /// Each real folder that was searched for skills, with its path in the layer. A real path has
    /// one spelling, and hashes far sooner as a string than as components.
    visited: HashMap<OsString, String>,
    /// Each real file, so that it is read, counted and reported once.
    files: HashMap<OsString, Option<Arc<Source>>>,
    /// Links to folders outside any skill. They wait, so that a real path comes first.
    links: VecDeque<Origin>,
    bytes: u64,
    steps: usize,
}

struct Child {
    /// Its `disk` is the real path, behind any link.
    origin: Origin,
    kind: Kind,
    linked: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Folder,
    Dangling,
    Special,
}

impl Walk<'_> {
    fn layer(&mut self, layer: usize) {
        if self.is_full() {
            return;
        }
        let root = self.sources.layers[layer].root.clone();
        let before = (self.sources.folders.len(), self.sources.flaws.len());
        self.visited.clear();
        self.files.clear();
        self.links.push_back(root.clone());
        while let Some(link) = self.links.pop_front() {
            if let Some(real) = self.visited.get(link.disk.as_os_str()).cloned() {
                self.leave_out(&link, &format!("a link to `{real}`, which is counted there"));
                self.sources.layers[layer].aliases.push((link.relative, real));
            } else if root.disk != link.disk && root.disk.starts_with(&link.disk) {
                self.leave_out(&link, "a link to a folder that holds the library");
            } else {
                self.sources.inputs.push(link.disk.clone());
                self.bounds = vec![root.disk.clone(), link.disk.clone()];
                self.folder(&link, true);
            }
        }
        // The first folder may hold only a config, whose layers have the skills.
        let only_config = layer == 0 && !self.sources.config.layer.is_empty();
        if self.is_full() {
            self.sources.flaws.push((root, Flaw::LibraryTooLarge));
        } else if before == (self.sources.folders.len(), self.sources.flaws.len()) && !only_config {
            self.sources.flaws.push((root, Flaw::NoSkills));
        }
    }

    fn is_full(&self) -> bool {
        self.bytes > MAX_LIBRARY
            || self.sources.folders.len() > MAX_SKILLS
            || self.steps > MAX_STEPS
    }

    /// `search` is false behind a link inside a skill, where there are only files.
    fn folder(&mut self, folder: &Origin, search: bool) {
        if search
            && self.visited.insert(folder.disk.clone().into(), folder.relative.clone()).is_some()
        {
            return;
        }
        let mut children = self.children(folder);
        let depth = self.open.len();
        if search && !self.open_skill(folder, &mut children) {
            return;
        }
        self.trail.push(folder.disk.clone());
        for child in children {
            self.steps += 1;
            if !self.is_full() {
                self.child(child, search);
            }
        }
        self.trail.pop();
        self.open.truncate(depth);
    }

    fn children(&mut self, folder: &Origin) -> Vec<Child> {
        let entries = fs::read_dir(&folder.disk).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.unwrap_or_else(|error| {
            self.flaw(folder, Flaw::Unreadable(error.to_string()));
            Vec::new()
        });
        let mut entries: Vec<_> =
            entries.iter().map(|e| (e.file_name(), e.file_type().ok())).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let mut children = Vec::new();
        for (name, mut file_type) in entries {
            let mut origin = folder.join(&name.to_string_lossy());
            let linked = file_type.is_some_and(|file_type| file_type.is_symlink());
            if self.exclude.matches(&origin.relative) {
                self.leave_out(&origin, "excluded");
                continue;
            }
            if name.to_str().is_none_or(|name| name.contains(|c: char| c.is_control() || c == '\\'))
            {
                let cause = "its name is not UTF-8, or holds a control character or a backslash";
                self.flaw(&origin, Flaw::Unreadable(cause.into()));
                continue;
            }
            if linked {
                origin.disk = fs::canonicalize(&origin.disk).unwrap_or(origin.disk);
                file_type = fs::metadata(&origin.disk).ok().map(|metadata| metadata.file_type());
            }
            let kind = match file_type {
                None => Kind::Dangling,
                Some(file_type) if file_type.is_dir() => Kind::Folder,
                Some(file_type) if file_type.is_file() => Kind::File,
                Some(_) => Kind::Special,
            };
            children.push(Child { origin, kind, linked });
        }
        children
    }

    /// Starts a skill if the folder is one, and takes its entry file from the children. Returns
    /// false if it is a skill that cannot be had, whose other files are then of no use.
    fn open_skill(&mut self, folder: &Origin, children: &mut Vec<Child>) -> bool {
        let outer =
            self.open.last().map(|outer| self.sources.folders[*outer].origin.relative.clone());
        let inside = outer.as_ref().and_then(|outer| below(&folder.relative, outer));
        if inside.is_some_and(admit::holds_samples) {
            return true;
        }
        let Some(at) = self.find_entry(children) else { return true };
        if outer.as_deref() == Some("") {
            self.flaw(&children[at].origin, Flaw::BeneathRootSkill);
            return true;
        }
        let Child { origin, kind, linked } = children.remove(at);
        let path = file_name(&origin.relative).to_owned();
        let same_name =
            origin.disk.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&path));
        if kind != Kind::File || !same_name {
            self.flaw(&origin, Flaw::BadEntryLink);
            return true;
        }
        if linked {
            self.sources.inputs.push(origin.disk.clone());
            let is_bare = children.iter().all(|child| {
                admit::is_cache(
                    file_name(&child.origin.relative),
                    &child.origin.disk,
                    child.kind == Kind::Folder,
                )
            });
            // A folder that holds only a link to a SKILL.md stands for that file's folder.
            if let Some(real) = origin.disk.parent().filter(|_| is_bare && outer.is_none()) {
                self.links.push_back(Origin { disk: real.to_owned(), ..folder.clone() });
                return false;
            }
            // Whatever linked this file has probably linked its neighbours too.
            self.bounds.extend(origin.disk.parent().map(Path::to_owned));
        }
        let Some(source) = self.read(&origin, MAX_ENTRY) else { return false };
        (self.on_entry)(&source);
        self.add_to_open_skills(&origin, |_| Some(source.clone()));
        let name = folder.disk.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.open.push(self.sources.folders.len());
        let entry = Member { path, source };
        self.sources.folders.push(Folder {
            origin: folder.clone(),
            name,
            entry,
            files: Vec::new(),
        });
        self.selection.report("reading", self.sources.folders.len());
        true
    }

    fn find_entry(&self, children: &[Child]) -> Option<usize> {
        let find = |wanted: &dyn Fn(&str) -> bool| {
            let is_file = |child: &Child| matches!(child.kind, Kind::File | Kind::Dangling);
            children
                .iter()
                .position(|child| is_file(child) && wanted(file_name(&child.origin.relative)))
        };
        let declares_phases = |at: &usize| {
            super::read(&children[*at].origin, MAX_ENTRY)
                .is_ok_and(|file| parse::is_index_skill(&file))
        };
        find(&|name| name == "SKILL.md")
            .or_else(|| find(&|name| name.eq_ignore_ascii_case("SKILL.md")))
            .or_else(|| find(&|name| name == "index.md").filter(declares_phases))
    }

    fn child(&mut self, child: Child, search: bool) {
        let Child { origin, kind, linked } = child;
        let name = file_name(&origin.relative);
        let in_skill = !self.open.is_empty();
        let is_own = |file: &&str| origin.layer == 0 && origin.relative == **file;
        if [config::FILE, config::LOCK_FILE, super::REGISTRY].iter().any(is_own) {
            return;
        }
        if admit::is_cache(name, &origin.disk, kind == Kind::Folder) {
            if in_skill || (kind == Kind::Folder && name != ".git") {
                self.leave_out(&origin, "a cache");
            }
            return;
        }
        let is_layer = |layer: &super::Layer| layer.root.disk == origin.disk;
        match kind {
            Kind::Folder if !linked && self.sources.layers.iter().any(is_layer) => {}
            Kind::Folder if !in_skill && linked => self.links.push_back(origin),
            Kind::Folder if !in_skill => self.folder(&origin, search),
            Kind::Dangling if !in_skill => self.leave_out(&origin, "a link to nothing"),
            Kind::File
                if !in_skill && !linked && origin.relative == name && admit::is_licence(name) =>
            {
                self.note_unembedded(&origin);
                let file = self.read(&origin, MAX_FILE);
                self.sources.licences.extend(file);
            }
            Kind::File if !in_skill && name == config::FILE => {
                self.leave_out(
                    &origin,
                    "a config is read only at the root of the first folder that you name",
                );
            }
            _ if !in_skill => self.note_unembedded(&origin),
            Kind::Folder if name.starts_with('.') && !self.any_open_text_has(name) => {
                self.leave_out(&origin, "hidden, and SKILL.md does not mention it");
            }
            Kind::Special => self.leave_out(&origin, "not a regular file"),
            Kind::Dangling => self.flaw(&origin, Flaw::DanglingLink),
            Kind::File if admit::is_env_file(name) => {
                self.leave_out(&origin, "an environment file")
            }
            Kind::File => {
                let mut wanted = false;
                self.add_to_open_skills(&origin, |walk| {
                    wanted = true;
                    (!linked || walk.may_follow(&origin)).then(|| walk.read(&origin, MAX_FILE))?
                });
                if !wanted {
                    self.leave_out(&origin, "hidden, and SKILL.md does not mention it");
                }
            }
            Kind::Folder if linked && !self.may_follow(&origin) => {}
            Kind::Folder => self.folder(&origin, search && !linked),
        }
    }

    /// Whether a link inside a skill leads to something that may be embedded. Reports it if not.
    fn may_follow(&mut self, link: &Origin) -> bool {
        let Some(inside) = self.bounds.iter().find_map(|bound| link.disk.strip_prefix(bound).ok())
        else {
            self.flaw(link, Flaw::EscapingLink);
            return false;
        };
        let inside = inside.to_string_lossy().replace('\\', "/");
        let barred = |part| admit::is_env_file(part) || admit::is_cache(part, Path::new(""), true);
        if self.trail.iter().any(|folder| folder.starts_with(&link.disk)) {
            self.leave_out(link, "a link to a folder that holds it");
        } else if inside.split('/').any(barred) || self.exclude.matches(&inside) {
            self.leave_out(link, "a link to something that is never embedded");
        } else {
            return true;
        }
        false
    }

    fn any_open_text_has(&self, name: &str) -> bool {
        let text = |skill: &usize| self.sources.folders[*skill].entry.source.text();
        self.open.iter().filter_map(text).any(|text| text.contains(name))
    }

    fn add_to_open_skills(
        &mut self,
        file: &Origin,
        read: impl FnOnce(&mut Self) -> Option<Arc<Source>>,
    ) {
        let wanted_by = |skill: &usize| {
            let folder = &self.sources.folders[*skill];
            let path = below(&file.relative, &folder.origin.relative)?;
            let text = folder.entry.source.text().unwrap_or_default();
            admit::is_wanted(path, text).then(|| (*skill, path.to_owned()))
        };
        let skills: Vec<_> = self.open.iter().filter_map(wanted_by).collect();
        let Some(source) = (!skills.is_empty()).then(|| read(self)).flatten() else { return };
        for (skill, path) in skills {
            self.sources.folders[skill].files.push(Member { path, source: source.clone() });
        }
    }

    fn read(&mut self, origin: &Origin, limit: u64) -> Option<Arc<Source>> {
        if let Some(known) = self.files.get(origin.disk.as_os_str()) {
            return known.clone();
        }
        let root = &self.sources.layers[origin.layer].root;
        let real = origin.disk.strip_prefix(&root.disk).ok().and_then(Path::to_str);
        let origin =
            real.map_or_else(|| origin.clone(), |path| root.join(&path.replace('\\', "/")));
        let source = super::read(&origin, limit).map_err(|flaw| self.flaw(&origin, flaw)).ok();
        self.bytes += source.as_ref().map_or(0, |source| source.bytes().len() as u64);
        self.files.insert(origin.disk.into(), source.clone());
        source
    }

    fn flaw(&mut self, origin: &Origin, flaw: Flaw) {
        self.sources.flaws.push((origin.clone(), flaw));
    }

    fn leave_out(&mut self, origin: &Origin, reason: &str) {
        self.note_unembedded(origin);
        self.sources.left_out.push(LeftOut { path: origin.shown.clone(), reason: reason.into() });
    }

    fn note_unembedded(&mut self, origin: &Origin) {
        self.sources.layers[origin.layer].unembedded.insert(origin.relative.clone());
    }
}
