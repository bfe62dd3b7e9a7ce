//! Gives each skill the files of its plugin that it names, under `_plugin/`.

use std::collections::HashSet;

use rayon::prelude::*;
use skillbake_files::paths;
use skillbake_files::paths::SHARED;
use skillbake_text::counted;

use crate::discover::loose::Loose;
use crate::discover::reader::MAX_FILE;
use crate::discover::{Folder, Found, Member};
use crate::library::content::{ancestors, below, file_name, join};
use crate::library::diagnostic::LeftOut;
use crate::library::plugin;
use crate::library::plugin::Redirect;
use crate::syntax::references::{Reference, Setting, Start, references};

/// Such a name in backticks means the file of the user's own project.
const USUAL_NAMES: [&str; 6] =
    ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "CLAUDE.md", "AGENTS.md"];
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb"];

/// How much of a folder a reference to it brings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    /// A shared file mentions it. Following those would lead through a whole repository.
    Nothing,
    /// The skill mentions it, and gets the files that lie directly in it.
    Top,
    /// It is hidden, and holds a script that may import the others.
    Scripts,
    /// A command uses it, or it is named with a variable.
    All,
}

/// The search for what one skill names.
struct Search<'s, 'l> {
    loose: &'s mut Loose<'l>,
    found: &'s mut Found,
    /// The layer's paths that lie in a skill: its files, and the folders that hold them.
    in_skills: &'s HashSet<String>,
    /// The folder of the skill, or that of a command's file.
    folder: String,
    plugin_root: Option<String>,
    taken: HashSet<String>,
    /// Each path is listed once, however often it is named.
    listed: HashSet<(String, Depth)>,
}

pub fn attach(loose: &mut Loose<'_>, found: &mut Found) {
    let (mut skills, mut agents) =
        (std::mem::take(&mut found.skills), std::mem::take(&mut found.agents));
    let may_name_files = |skill: &Folder| {
        !skill.around.plugins.is_empty()
            || memchr::memmem::find(skill.text().as_bytes(), b"CLAUDE_").is_some()
    };
    let concerned: Vec<_> = skills.par_iter().chain(&agents).map(may_name_files).collect();
    let mut in_skills = HashSet::new();
    if concerned.contains(&true) {
        for skill in skills.iter().filter(|skill| !skill.around.is_one_file) {
            let members = std::iter::once(&skill.main).chain(&skill.files);
            for path in members.flat_map(|file| ancestors(&file.path)) {
                in_skills.insert(paths::normalise(&join(&skill.origin.relative, path)));
            }
        }
    }
    for (skill, is_concerned) in skills.iter_mut().chain(&mut agents).zip(concerned) {
        if !is_concerned {
            continue;
        }
        let own = &skill.origin.relative;
        let folder = if skill.around.is_one_file { parent(own) } else { own }.to_owned();
        let plugin_root = skill.around.plugins.first().map(|plugin| plugin.root.clone());
        let (taken, listed) = Default::default();
        Search { loose, found, in_skills: &in_skills, folder, plugin_root, taken, listed }
            .run(skill);
    }
    (found.skills, found.agents) = (skills, agents);
}

impl Search<'_, '_> {
    fn run(&mut self, skill: &mut Folder) {
        // Each file that is still to be read for references, with its path in the layer.
        let mut pending = Vec::new();
        if self.plugin_root.is_some() {
            pending.extend(
                skill.files.iter().map(|file| (file.clone(), join(&self.folder, &file.path))),
            );
        }
        let main_path = if skill.around.is_one_file {
            skill.origin.relative.clone()
        } else {
            join(&self.folder, &skill.main.path)
        };
        pending.push((skill.main.clone(), main_path.clone()));
        while let Some((file, path)) = pending.pop() {
            let is_markdown = path.to_lowercase().ends_with(".md");
            let text = if is_markdown { file.content.text().unwrap_or_default() } else { "" };
            for reference in references(text) {
                let has_variable = reference.start != Start::Unsaid;
                let depth = if has_variable || reference.setting == Setting::Command {
                    Depth::All
                } else if file.is_shared(&skill.around) {
                    Depth::Nothing
                } else {
                    Depth::Top
                };
                let Some(target) = self.target(&reference, parent(&path), depth) else {
                    if path == main_path && self.is_meant_as_ours(&reference) {
                        skill.around.dead_ends.push((file.content.clone(), reference.span));
                    }
                    continue;
                };
                for (shared, path) in self.take(&target, depth) {
                    skill.files.push(shared.clone());
                    pending.push((shared, path));
                }
                // A bare path in backticks may also mean a file of the user's.
                if self.plugin_root.is_some()
                    && (has_variable || reference.is_link || reference.path.starts_with("../"))
                {
                    skill.around.redirects.push(Redirect {
                        file: file.path.clone(),
                        span: reference.span,
                        target,
                        has_variable,
                    });
                }
            }
        }
        self.note_subfolders(&skill.name);
    }

    /// Tells of the files that lie deeper in a folder which the skill only mentions.
    fn note_subfolders(&mut self, name: &str) {
        let mentioned = self.listed.iter().filter(|(_, depth)| *depth == Depth::Top);
        let mut notes = Vec::new();
        for (folder, _) in mentioned {
            let mut left =
                self.shareable(folder, Depth::All).filter(|it| !self.taken.contains(*it));
            if let Some(first) = left.next().and_then(|path| self.loose.get(path)) {
                let reason = format!(
                    "`{name}` only mentions `{folder}`, so it lacks {} in the folders below",
                    counted(1 + left.count(), "file")
                );
                notes.push(LeftOut { path: first.shown.clone(), reason });
            }
        }
        notes.sort_by(|a, b| a.reason.cmp(&b.reason));
        self.found.left_out.extend(notes);
    }

    /// The path in the layer that a reference means, if something there can be served.
    fn target(&self, reference: &Reference, beside: &str, depth: Depth) -> Option<String> {
        let from = |folder: &str| paths::normalise(&join(folder, &reference.path));
        let exists = |path: &String| {
            self.in_skills.contains(path) || self.shareable(path, depth).next().is_some()
        };
        let root = self.plugin_root.as_deref();
        match reference.start {
            Start::Plugin => root.map(from).filter(exists),
            Start::Skill => Some(from(&self.folder)).filter(exists),
            Start::Unsaid => {
                let is_plain = !reference.is_link && !reference.path.starts_with("../");
                let is_file =
                    |path: &String| self.in_skills.contains(path) || self.loose.get(path).is_some();
                let is_wanted = |path: &String| exists(path) && (!is_plain || is_file(path));
                let may_be_shared = reference.is_link
                    || reference.path.contains('/')
                    || (reference.path.ends_with(".md")
                        && !USUAL_NAMES.contains(&&*reference.path));
                let from_root = if may_be_shared { root } else { None };
                [beside, &self.folder].into_iter().chain(from_root).map(from).find(is_wanted)
            }
        }
    }

    /// Whether a reference that leads nowhere is worth a report. Links have a rule of their own.
    fn is_meant_as_ours(&self, reference: &Reference) -> bool {
        let names_file_above = reference.path.starts_with("../")
            && file_name(&reference.path).trim_matches('.').contains('.');
        let is_in_prose = matches!(reference.setting, Setting::Prose | Setting::Span);
        match reference.start {
            _ if reference.setting == Setting::Code => false,
            Start::Plugin => true,
            _ if reference.is_link || self.plugin_root.is_none() => false,
            Start::Skill => true,
            // A command runs in the user's project.
            Start::Unsaid => is_in_prose && names_file_above,
        }
    }

    /// The plugin's loose files at or below a path. The whole plugin is not one thing to share.
    fn shareable(&self, path: &str, depth: Depth) -> impl Iterator<Item = &str> {
        let root = self
            .plugin_root
            .as_deref()
            .filter(|root| below(path, root).is_some_and(|inside| !inside.is_empty()));
        root.into_iter().flat_map(move |root| {
            self.loose.under(path).filter(move |file| {
                let inside = below(file, root).unwrap_or(file);
                let rest = below(file, path).unwrap_or_default();
                let is_hidden = rest.starts_with('.') || rest.contains("/.");
                let is_reached = match depth {
                    Depth::Nothing => rest.is_empty(),
                    Depth::Top => !rest.contains('/'),
                    Depth::Scripts => is_script(rest),
                    Depth::All => true,
                };
                // Such as `settings.local.json`, which people have git ignore by a global rule.
                let is_personal = file_name(rest).contains(".local.");
                is_reached
                    && !is_hidden
                    && !is_personal
                    && !inside.starts_with(plugin::FOLDER)
                    && !plugin::NEVER_SHARED.contains(&inside)
            })
        })
    }

    /// Reads what a target adds to the skill. A script brings its folder, which it may import from.
    fn take(&mut self, target: &str, depth: Depth) -> Vec<(Member, String)> {
        let mut new = Vec::new();
        if self.listed.insert((target.into(), depth)) {
            new.extend(self.shareable(target, depth).map(str::to_owned));
        }
        let folder = parent(target);
        if is_script(target) && self.loose.get(target).is_some() {
            // A hidden folder, such as `.claude`, also holds its owner's settings and logs.
            let inside = below(folder, self.plugin_root.as_deref().unwrap_or_default());
            let is_hidden = inside.is_some_and(|it| it.starts_with('.') || it.contains("/."));
            let depth = if is_hidden { Depth::Scripts } else { Depth::All };
            if self.listed.insert((folder.into(), depth)) {
                new.extend(self.shareable(folder, depth).map(str::to_owned));
            }
        }
        new.retain(|path| self.taken.insert(path.clone()));
        let root = self.plugin_root.as_deref().unwrap_or_default();
        let read = |path: String| {
            let content = self.loose.read(&path, MAX_FILE, self.found)?;
            Some((Member { path: join(SHARED, below(&path, root)?), content }, path))
        };
        new.into_iter().filter_map(read).collect()
    }
}

fn is_script(path: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn parent(path: &str) -> &str {
    ancestors(path).nth(1).unwrap_or_default()
}
