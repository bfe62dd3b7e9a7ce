//! Gives each skill the files of its plugin that it names, under `_plugin/`.

use std::collections::{BTreeSet, HashSet};

use skillbake_files::paths;
use skillbake_files::paths::SHARED;

use super::manifests;
use crate::discover::loose::Loose;
use crate::discover::reader::MAX_FILE;
use crate::discover::{Folder, Found, Member};
use crate::library::content::{ancestors, below, file_name, join};
use crate::library::plugin;
use crate::library::plugin::Redirect;
use crate::syntax::references::{Reference, Start, references};

/// Such a name in backticks means the file of the user's own project.
const USUAL_NAMES: [&str; 6] =
    ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "CLAUDE.md", "AGENTS.md"];
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb"];

/// The search for what one skill names.
struct Search<'s, 'l> {
    loose: &'s mut Loose<'l>,
    found: &'s mut Found,
    /// The layer's paths that lie in a skill: its files, and the folders that hold them.
    in_skills: &'s HashSet<String>,
    /// The folder of the skill, or that of a command's file.
    folder: String,
    plugin_root: Option<String>,
    taken: BTreeSet<String>,
}

pub fn attach(loose: &mut Loose<'_>, found: &mut Found) {
    let (mut skills, mut agents) =
        (std::mem::take(&mut found.skills), std::mem::take(&mut found.agents));
    let concerned =
        |skill: &Folder| !skill.around.plugins.is_empty() || skill.text().contains("CLAUDE_");
    let mut in_skills = HashSet::new();
    if skills.iter().chain(&agents).any(concerned) {
        for skill in skills.iter().filter(|skill| !skill.around.is_one_file) {
            let members = std::iter::once(&skill.main).chain(&skill.files);
            for path in members.flat_map(|file| ancestors(&file.path)) {
                in_skills.insert(paths::normalise(&join(&skill.origin.relative, path)));
            }
        }
    }
    for skill in skills.iter_mut().chain(&mut agents).filter(|skill| concerned(skill)) {
        let own = &skill.origin.relative;
        let folder = if skill.around.is_one_file { parent(own) } else { own }.to_owned();
        let plugin_root = skill.around.plugins.first().map(|plugin| plugin.root.clone());
        Search { loose, found, in_skills: &in_skills, folder, plugin_root, taken: BTreeSet::new() }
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
                let Some(target) = self.target(&reference, parent(&path)) else {
                    if path == main_path && self.is_meant_as_ours(&reference) {
                        skill.around.dead_ends.push((file.content.clone(), reference.span));
                    }
                    continue;
                };
                for (shared, path) in self.take(&target) {
                    skill.files.push(shared.clone());
                    pending.push((shared, path));
                }
                let has_variable = reference.start != Start::Unsaid;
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
    }

    /// The path in the layer that a reference means, if something there can be served.
    fn target(&self, reference: &Reference, beside: &str) -> Option<String> {
        let from = |folder: &str| paths::normalise(&join(folder, &reference.path));
        let exists =
            |path: &String| self.in_skills.contains(path) || self.shareable(path).next().is_some();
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
        match reference.start {
            Start::Plugin => true,
            Start::Skill => !reference.is_link && self.plugin_root.is_some(),
            Start::Unsaid => !reference.is_link && self.plugin_root.is_some() && names_file_above,
        }
    }

    /// The plugin's loose files at or below a path. The whole plugin is not one thing to share.
    fn shareable(&self, path: &str) -> impl Iterator<Item = &str> {
        let root = self
            .plugin_root
            .as_deref()
            .filter(|root| below(path, root).is_some_and(|inside| !inside.is_empty()));
        root.into_iter().flat_map(move |root| {
            self.loose.under(path).filter(move |file| {
                let inside = below(file, root).unwrap_or(file);
                let is_hidden = below(file, path)
                    .is_some_and(|rest| rest.starts_with('.') || rest.contains("/."));
                !is_hidden
                    && !inside.starts_with(plugin::FOLDER)
                    && !manifests::is_never_run(inside)
            })
        })
    }

    /// Reads what a target adds to the skill. A script brings its folder, which it may import from.
    fn take(&mut self, target: &str) -> Vec<(Member, String)> {
        let is_script = SCRIPT_ENDINGS.iter().any(|ending| target.ends_with(ending))
            && self.loose.get(target).is_some();
        let mut new = Vec::new();
        for wanted in [Some(target), if is_script { Some(parent(target)) } else { None }]
            .into_iter()
            .flatten()
        {
            // A folder is listed once, however often it is named.
            if self.taken.insert(format!("{wanted}/")) {
                new.extend(self.shareable(wanted).map(str::to_owned));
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

fn parent(path: &str) -> &str {
    ancestors(path).nth(1).unwrap_or_default()
}
