//! Walks one folder and all below it, telling skills from their files and following links with care.
//!
//! Outside a skill, each subfolder is a branch of its own, which any thread may take.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use skillbake_files::caches;

use crate::discover::admit::{self, BACKUP, CACHE, IGNORED, UNMENTIONED};
use crate::discover::listing::{self, Child, Filter, Kind};
use crate::discover::reader::{self, Budget, MAX_ENTRY, MAX_FILE, Reader};
use crate::discover::{Flaw, Folder, Found, Member, REGISTRY, Setup, added};
use crate::library::content::{Content, Origin, below};
use crate::library::evals;
use crate::library::plugin;
use crate::library::selection::Selection;
use crate::{config, syntax};

/// What the branches of one round share.
pub struct Round<'r> {
    pub root: &'r Origin,
    /// The root, or a link to a folder.
    pub start: &'r Origin,
    pub setup: &'r Setup,
    pub filter: &'r Filter<'r>,
    pub selection: &'r Selection,
    /// Whether a `SKILL.md` at the root makes the layer one skill.
    pub has_root_skill: bool,
    pub budget: &'r Budget,
    pub reader: &'r Reader<'r>,
    /// The real folders that earlier rounds searched for skills, with their paths in the layer.
    pub searched: &'r HashMap<OsString, String>,
}

/// What a branch came to.
#[derive(Default)]
pub struct Walked {
    pub found: Found,
    pub searched: Vec<(OsString, String)>,
    /// Links to folders, outside any skill. Each gets a round of its own.
    pub links: Vec<Origin>,
}

pub struct Branch<'b> {
    round: &'b Round<'b>,
    walked: Walked,
    /// The skills that enclose the current folder, outermost first, as indexes of those found.
    open: Vec<usize>,
    /// The real paths of the folders that the walk is inside.
    trail: Vec<PathBuf>,
    /// The real folders that a link inside a skill may lead into.
    bounds: Vec<PathBuf>,
}

/// What the walk looks for in a folder.
#[derive(Clone, Copy, PartialEq)]
enum Seek {
    Skills,
    /// Behind a link inside a skill, there are only that skill's files.
    Files,
    /// In a folder that git ignores, the files that the skill names, so as to report them.
    NamedFiles,
}

/// What a folder turns out to be.
#[derive(PartialEq)]
enum Opened {
    Skill,
    Plain,
    /// A skill that is not read here, so that its other files are of no use.
    Abandoned,
}

impl<'b> Branch<'b> {
    pub fn walk(round: &'b Round<'b>) -> Walked {
        let mut branch = Self::new(round, Vec::new());
        branch.folder(round.start, Seek::Skills);
        branch.walked
    }

    fn new(round: &'b Round<'b>, trail: Vec<PathBuf>) -> Self {
        let bounds = vec![round.root.disk.clone(), round.start.disk.clone()];
        Self { round, walked: Walked::default(), open: Vec::new(), trail, bounds }
    }

    fn folder(&mut self, folder: &Origin, seek: Seek) {
        if seek == Seek::Skills {
            if self.round.searched.contains_key(folder.disk.as_os_str()) {
                return;
            }
            self.walked.searched.push((folder.disk.clone().into(), folder.relative.clone()));
        }
        let mut children = listing::children(folder, self.round.filter, &mut self.walked.found);
        self.round.budget.count_steps(children.len());
        let has_mark = children.iter().any(|child| caches::MARKS.contains(&child.name()));
        if has_mark && !folder.relative.is_empty() && caches::is_marked(&folder.disk) {
            return self.walked.found.leave_out(folder, CACHE);
        }
        let depth = self.open.len();
        if seek == Seek::Skills && self.open_skill(folder, &mut children) == Opened::Abandoned {
            return;
        }
        children.retain(|child| !self.is_never_walked(child));
        self.trail.push(folder.disk.clone());
        if self.open.is_empty() {
            self.branch_out(children);
        } else {
            for child in children {
                self.inside_skill(child, seek);
            }
        }
        self.trail.pop();
        self.open.truncate(depth);
    }

    fn branch_out(&mut self, children: Vec<Child>) {
        let walk = |child| {
            let mut branch = Branch::new(self.round, self.trail.clone());
            branch.outside_skills(child);
            branch.walked
        };
        for walked in children.into_par_iter().map(walk).collect::<Vec<_>>() {
            self.walked.found.append(walked.found);
            self.walked.searched.extend(walked.searched);
            self.walked.links.extend(walked.links);
        }
    }

    /// The library's own files are read apart, and so is a layer that lies inside this one.
    fn is_never_walked(&self, child: &Child) -> bool {
        let Origin { layer, relative, disk, .. } = &child.origin;
        let is_own = *layer == 0
            && [config::FILE, config::LOCK_FILE, evals::FILE, REGISTRY].contains(&&**relative);
        let is_real_folder = child.kind == Kind::Folder && !child.is_link;
        is_own
            || added::is_ours(&child.origin)
            || (is_real_folder
                && self.round.setup.layers.iter().any(|layer| layer.root.disk == *disk))
    }

    /// Starts a skill if the folder is one, and takes its main file from the children.
    fn open_skill(&mut self, folder: &Origin, children: &mut Vec<Child>) -> Opened {
        let outer = self.open_skills().last().map(|outer| outer.origin.relative.as_str());
        let inside_outer = outer.and_then(|outer| below(&folder.relative, outer));
        if inside_outer.is_some_and(admit::holds_samples) {
            return Opened::Plain;
        }
        if folder.relative.is_empty() && !self.round.has_root_skill {
            return Opened::Plain;
        }
        let Some(at) = find_main_file(children) else { return Opened::Plain };
        if outer == Some("") {
            self.walked.found.flaw(&children[at].origin, Flaw::BeneathRootSkill);
            return Opened::Plain;
        }
        let main = children.remove(at);
        if main.is_ignored && !folder.relative.is_empty() {
            self.walked.found.leave_out(folder, "its main file is ignored by git");
            return Opened::Abandoned;
        }
        let real_name = main.origin.disk.file_name().unwrap_or_default();
        if main.kind != Kind::File || !real_name.eq_ignore_ascii_case(main.name()) {
            self.walked.found.flaw(&main.origin, Flaw::BadEntryLink);
            return Opened::Plain;
        }
        if main.is_link
            && let Some(real_folder) = main.origin.disk.parent()
        {
            self.walked.found.inputs.push(main.origin.disk.clone());
            // A folder that holds only a link to a SKILL.md stands for that file's folder.
            if self.open.is_empty() && children.iter().all(Child::is_cache) {
                self.walked.links.push(Origin { disk: real_folder.into(), ..folder.clone() });
                return Opened::Abandoned;
            }
            // Whatever linked this file has probably linked its neighbours too.
            self.bounds.push(real_folder.into());
        }
        let Some(content) = self.read(&main.origin, MAX_ENTRY) else { return Opened::Abandoned };
        self.add_file(self.owners(&main.origin), &content);
        self.open.push(self.walked.found.skills.len());
        self.walked.found.skills.push(Folder {
            origin: folder.clone(),
            name: folder.disk.file_name().unwrap_or_default().to_string_lossy().into(),
            main: Member { path: main.name().into(), content },
            files: Vec::new(),
            around: Default::default(),
        });
        self.round.selection.report("reading", self.round.budget.count_skill());
        Opened::Skill
    }

    fn outside_skills(&mut self, child: Child) {
        if self.round.budget.is_spent() {
            return;
        }
        let (origin, name, found) = (&child.origin, child.name(), &mut self.walked.found);
        if child.is_cache() {
            if child.kind == Kind::Folder && name != ".git" {
                found.leave_out(origin, CACHE);
            }
            return;
        }
        let is_licence =
            origin.relative == name && admit::is_licence(name) && !admit::is_backup(name);
        let is_private = child.is_ignored || admit::is_env_file(name) || admit::is_backup(name);
        // A link could lead to what is private, so the file must be named by its own path.
        if child.kind == Kind::File && !child.is_link && !is_private && name != config::FILE {
            found.loose.push(origin.clone());
        }
        match child.kind {
            Kind::Folder if child.is_ignored => found.leave_out(origin, IGNORED),
            _ if child.is_ignored => found.note_unembedded(origin),
            Kind::Folder if child.is_link => self.walked.links.push(child.origin),
            Kind::Folder => self.folder(origin, Seek::Skills),
            Kind::Dangling => found.leave_out(origin, "a link to nothing"),
            // A bundle's manifest lists whatever its sender's skillbake took.
            Kind::File
                if is_licence && self.round.setup.is_checkout && !admit::states_terms(name) =>
            {
                found.leave_out(origin, "only named like a licence");
            }
            Kind::File if is_licence && !child.is_link => {
                found.note_unembedded(origin);
                let licence = self.read(origin, MAX_FILE);
                self.walked.found.licences.extend(licence);
            }
            Kind::File if name == config::FILE => {
                let reason = "a config is read only at the root of the first folder that you name";
                found.leave_out(origin, reason);
            }
            Kind::File if child.is_link && origin.relative != name => {
                found.leave_out(origin, "a link to a file, outside any skill");
            }
            Kind::File | Kind::Special => found.note_unembedded(origin),
        }
    }

    fn inside_skill(&mut self, child: Child, seek: Seek) {
        if self.round.budget.is_spent() {
            return;
        }
        let (origin, name) = (&child.origin, child.name());
        let is_mentioned = |skill: &Folder| skill.text().contains(name);
        let private = self.why_private(&child, seek);
        // A skill's folder may be a plugin's too.
        if name == plugin::FOLDER && !child.is_link && private.is_none() {
            let inside = listing::children(origin, self.round.filter, &mut Found::default());
            let files = inside.into_iter().filter(|file| file.kind == Kind::File && !file.is_link);
            self.walked.found.loose.extend(files.map(|file| file.origin));
        }
        let reason = match (child.kind, private) {
            _ if child.is_cache() => CACHE,
            (Kind::Special, _) => "not a regular file",
            (Kind::Dangling, Some(reason)) => reason,
            (Kind::Dangling, None) => return self.walked.found.flaw(origin, Flaw::DanglingLink),
            (Kind::File, _) if admit::is_env_file(name) => "an environment file",
            (Kind::File, _) => return self.file(&child, private),
            (Kind::Folder, _) if name.starts_with('.') && !self.open_skills().any(is_mentioned) => {
                UNMENTIONED
            }
            (Kind::Folder, Some(reason)) if !self.is_led_into(origin) => reason,
            (Kind::Folder, _) => {
                let seek = match private {
                    Some(_) => Seek::NamedFiles,
                    None if child.is_link => Seek::Files,
                    None => seek,
                };
                if !child.is_link || self.may_follow(&child) {
                    self.folder(origin, seek);
                }
                return;
            }
        };
        self.walked.found.leave_out(origin, reason);
    }

    /// Why something in a skill's folder is not meant for others.
    fn why_private(&self, child: &Child, seek: Seek) -> Option<&'static str> {
        let (real, is_folder) = (&child.origin.disk, child.kind == Kind::Folder);
        let leads_to_ignored = || {
            let bound = self.bounds.iter().rfind(|bound| real.starts_with(bound));
            bound.is_some_and(|bound| self.round.filter.ignores.covers(bound, real, is_folder))
        };
        if child.is_ignored || seek == Seek::NamedFiles || (child.is_link && leads_to_ignored()) {
            return Some(IGNORED);
        }
        if !is_folder && admit::is_backup(child.name()) { Some(BACKUP) } else { None }
    }

    fn is_led_into(&self, folder: &Origin) -> bool {
        self.open_skills().any(|skill| {
            let inside = below(&folder.relative, &skill.origin.relative);
            inside.is_some_and(|inside| admit::leads_into(inside, skill.text()))
        })
    }

    fn file(&mut self, child: &Child, private: Option<&'static str>) {
        let origin = &child.origin;
        let mut owners = self.owners(origin);
        if let Some(reason) = private {
            let skills = &self.walked.found.skills;
            owners.retain(|(skill, path)| admit::is_named(path, skills[*skill].text()));
            if owners.is_empty() {
                return self.walked.found.leave_out(origin, reason);
            }
            // In an unpacked bundle the file is kept: its sender shared it, and the manifest lists it.
            if self.round.setup.is_checkout {
                let flaw =
                    if reason == IGNORED { Flaw::IgnoredButNamed } else { Flaw::BackupButNamed };
                self.walked.found.flaw(origin, flaw);
                return self.walked.found.leave_out(origin, reason);
            }
        }
        if owners.is_empty() {
            return self.walked.found.leave_out(origin, UNMENTIONED);
        }
        if child.is_link && !self.may_follow(child) {
            return;
        }
        let Some(content) = self.read(origin, MAX_FILE) else { return };
        self.add_file(owners, &content);
    }

    /// Whether a link inside a skill leads to something that may be embedded. Reports it if not.
    fn may_follow(&mut self, Child { origin: link, kind, .. }: &Child) -> bool {
        let found = &mut self.walked.found;
        let Some(inside) = self.bounds.iter().find_map(|bound| link.disk.strip_prefix(bound).ok())
        else {
            found.flaw(link, Flaw::EscapingLink);
            return false;
        };
        let inside = inside.to_string_lossy().replace('\\', "/");
        let mut on_the_way = link.disk.ancestors().take(inside.split_terminator('/').count());
        let is_in_cache = on_the_way.any(|path| caches::is_cache(path, path.is_dir()));
        if self.trail.iter().any(|folder| folder.starts_with(&link.disk)) {
            found.leave_out(link, "a link to a folder that holds it");
            return false;
        }
        if is_in_cache
            || inside.split('/').any(admit::is_env_file)
            || self.round.filter.exclude.covers(&inside, *kind == Kind::Folder)
        {
            found.leave_out(link, "a link to something that is never embedded");
            return false;
        }
        true
    }

    fn open_skills(&self) -> impl Iterator<Item = &Folder> {
        self.open.iter().map(|skill| &self.walked.found.skills[*skill])
    }

    /// The enclosing skills that a file belongs to, each with the file's path inside it.
    fn owners(&self, file: &Origin) -> Vec<(usize, String)> {
        let mut owners = Vec::new();
        for (at, skill) in self.open.iter().zip(self.open_skills()) {
            if let Some(path) = below(&file.relative, &skill.origin.relative)
                && admit::is_wanted(path, skill.text())
            {
                owners.push((*at, path.to_owned()));
            }
        }
        owners
    }

    fn add_file(&mut self, owners: Vec<(usize, String)>, content: &Arc<Content>) {
        for (skill, path) in owners {
            self.walked.found.skills[skill].files.push(Member { path, content: content.clone() });
        }
    }

    fn read(&mut self, file: &Origin, limit: u64) -> Option<Arc<Content>> {
        let Round { reader, root, start, .. } = self.round;
        reader.read(file, [root, start], limit, &mut self.walked.found)
    }
}

/// `SKILL.md`, or the same in another case, or an `index.md` that declares phases.
fn find_main_file(children: &[Child]) -> Option<usize> {
    let find = |is_wanted: &dyn Fn(&Child) -> bool| {
        let is_file = |child: &Child| matches!(child.kind, Kind::File | Kind::Dangling);
        children.iter().position(|child| is_file(child) && is_wanted(child))
    };
    let declares_phases = |child: &Child| {
        let file = reader::read(&child.origin, MAX_ENTRY);
        file.is_ok_and(|file| file.text().is_some_and(syntax::is_index_skill))
    };
    find(&|child| child.name() == "SKILL.md")
        .or_else(|| find(&|child| child.name().eq_ignore_ascii_case("SKILL.md")))
        .or_else(|| find(&|child| child.name() == "index.md" && declares_phases(child)))
}
