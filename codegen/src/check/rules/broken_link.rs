//! `broken-link`

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use skillbake_catalog::names;
use skillbake_files::paths;

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::{ancestors, file_name, join};
use crate::parse::Library;
use crate::parse::entry::Entry;

pub static RULE: Rule = Rule {
    id: "broken-link",
    summary: "A link in `SKILL.md` leads to no embedded file",
    weight: Weight::Warning,
    page: r#"
A model that follows the link finds nothing. A link in the wrong letter case works in skillbake and
on macOS, and fails on Linux. URLs, links in code, samples, and placeholders such as `path/to/file`
are not checked. A path that starts with `${CLAUDE_PLUGIN_ROOT}`, or in a plugin with
`${CLAUDE_SKILL_DIR}`, is checked in prose and in commands. In a plugin's prose, so is `../`.

```markdown
See [the table](references/temperatures.md).
```

Correct the path, or move the file into the skill's folder.
"#,
};

/// The paths in one skill.
struct Contents<'s> {
    skill: &'s Entry,
    /// Those of its files, and of the folders that hold them.
    paths: HashSet<&'s str>,
    /// Only a link that is broken needs these.
    near: OnceCell<Near<'s>>,
}

/// The file that a link may have meant.
#[derive(Default)]
struct Near<'s> {
    by_lower_case: HashMap<String, &'s str>,
    by_name: HashMap<&'s str, &'s str>,
}

struct Judge<'j> {
    library: &'j Library,
    findings: &'j mut Findings,
    /// By the skill's name.
    contents: HashMap<&'j str, Contents<'j>>,
}

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let mut judge = Judge { library: subject.library, findings, contents: HashMap::new() };
    for skill in subject.library.skills() {
        let mut seen = HashSet::new();
        let in_main =
            skill.around.redirects.iter().filter(|redirect| redirect.file == skill.main.path);
        let followed: HashSet<_> = in_main.map(|redirect| redirect.span.start).collect();
        for link in &skill.document.outline.links {
            if let Some(path) = file_path(&link.target)
                && !followed.contains(&link.span.start)
                && seen.insert(path.clone())
                && let Some((fault, help)) = judge.link(skill, &path)
            {
                let place = skill.main.content.at(link.span.clone());
                judge.findings.add(place, format!("the link to `{path}` {fault}"), help);
            }
        }
    }
    for skill in &subject.library.entries {
        let help = match skill.plugin() {
            Some(_) => {
                "add the file to the plugin, or correct the path; links, hooks and what git ignores are not embedded"
            }
            None => {
                "this skill lies in no plugin of the library; name the folder that holds `.claude-plugin`, not one inside it"
            }
        };
        let mut seen = HashSet::new();
        for (file, span) in &skill.around.dead_ends {
            let path = &file.text().unwrap_or_default()[span.clone()];
            if seen.insert(path) && !subject.library.withdrawn.is_on_path(path) {
                let message = format!("`{path}` leads to nothing that can be served");
                findings.add(file.at(span.clone()), message, help);
            }
        }
    }
}

/// The relative path that a link names, unless it is a URL, an anchor or a placeholder.
fn file_path(target: &str) -> Option<String> {
    let path = percent_decode_str(target.split(['#', '?']).next()?).decode_utf8_lossy();
    let path = paths::strip_base(&path);
    let is_pattern = path.contains([':', '{', '<', '[', '$', '*', '…', '@'])
        || path.contains("...")
        || path.contains("path/to");
    let is_elsewhere = path.starts_with(['/', '~']) || path.starts_with("www.");
    (path.contains(['.', '/']) && !is_pattern && !is_elsewhere).then(|| paths::normalise(path))
}

impl<'j> Judge<'j> {
    /// What is wrong with a link, and what to do.
    fn link(&mut self, skill: &'j Entry, path: &str) -> Option<(&'static str, String)> {
        let layer = skill.origin.layer;
        let in_layer = paths::normalise(&join(&skill.origin.relative, path));
        let (holder, inner) = if !paths::escapes(path) {
            (skill, path)
        } else if paths::escapes(&in_layer) {
            let help = "copy the file into the skill, or link to it by URL";
            return Some(("leads out of the library", help.into()));
        } else {
            self.library.holder(layer, &in_layer).unwrap_or((skill, path))
        };
        let contents = self.contents.entry(&holder.name).or_insert_with(|| Contents::of(holder));
        if contents.paths.contains(inner) {
            return None;
        }
        let withdrawn = &self.library.withdrawn;
        if withdrawn.holds(layer, &in_layer) && withdrawn.is_on_path(path) {
            return None;
        }
        if let Some(file) = contents.near().by_lower_case.get(&inner.to_lowercase()) {
            return Some(("has the wrong letter case", format!("the file is `{file}`")));
        }
        if self.library.is_set_aside(layer, &in_layer) {
            // The message goes into the server, so it is the same in a checkout without the file.
            let help = "it exists, but only a skill's own files are embedded, less those left out; move it into the skill, or remove the link";
            return Some(("leads nowhere", help.into()));
        }
        let near = match contents.near().by_name.get(file_name(inner)) {
            Some(moved) if !paths::escapes(inner) => Some(format!("did you mean `{moved}`?")),
            _ => {
                let files = holder.members().map(|file| file.path.as_str());
                self.findings.suggest_if(inner, files, |file| names::is_slip(inner, file))
            }
        };
        Some((
            "leads nowhere",
            near.unwrap_or("add the file, or correct or remove the link".into()),
        ))
    }
}

impl<'s> Contents<'s> {
    fn of(skill: &'s Entry) -> Self {
        let paths = skill.members().flat_map(|file| ancestors(&file.path)).collect();
        Self { skill, paths, near: OnceCell::new() }
    }

    fn near(&self) -> &Near<'s> {
        self.near.get_or_init(|| {
            let mut near = Near::default();
            for file in self.skill.members() {
                near.by_name.entry(file_name(&file.path)).or_insert(&file.path);
                for path in ancestors(&file.path) {
                    near.by_lower_case.entry(path.to_lowercase()).or_insert(&file.path);
                }
            }
            near
        })
    }
}
