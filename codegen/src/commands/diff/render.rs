//! A diff as plain text, and as Markdown in which all that a skill wrote is code.

use skillbake_catalog::lock::Provenance;
use skillbake_text::invisible::spelled_out;
use skillbake_text::{code_span, counted, push_fenced, some_of, visible};

use super::changes::{Capability, Diff, LicenceChange, Listed};
use crate::lock::origins::OriginChanges;

pub(super) const NO_LICENCE: &str = "no known licence";
/// GitHub takes 65,536 characters in a comment.
const MAX_MARKDOWN: usize = 60_000;
const UNKNOWN: &str = " One side has lock format 1, which does not say what its skills can \
    do. A changed skill's capabilities are all listed, if they are known.";
const NO_TEXT: &str =
    " Some changes are not shown, since a lock file or a binary file has no text.";

/// A heading, and each name with its lines.
struct Section {
    title: &'static str,
    groups: Vec<(String, Vec<String>)>,
}

impl Diff {
    pub fn to_text(&self) -> String {
        let mut out = self.summary() + "\n";
        for Section { title, groups } in self.sections() {
            out += &format!("\n{title}\n");
            for (name, lines) in groups {
                out += &format!("  {}\n", visible(&name));
                out.extend(lines.iter().map(|line| format!("    {}\n", visible(line))));
            }
        }
        out + &self.texts_as_text()
    }

    /// The changes to the files' text, as a unified diff.
    pub fn texts_as_text(&self) -> String {
        self.texts().map(|(file, hunks)| format!("\n--- {file}\n+++ {file}\n{hunks}\n")).collect()
    }

    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("a diff has only strings for keys");
        spelled_out(&json).into_owned() + "\n"
    }

    pub fn to_markdown(&self) -> String {
        let mut parts = vec![format!("## Changes to the skills\n\n{}\n", self.summary())];
        for Section { title, groups } in self.sections() {
            parts.push(format!("\n### {title}\n\n"));
            for (name, lines) in groups {
                parts.push(format!("- {}\n", code_span(&name)));
                parts.extend(lines.iter().map(|line| format!("  - {}\n", code_span(line))));
            }
        }
        let (mut out, mut is_cut) = (String::new(), false);
        for part in parts {
            if out.len() + part.len() > MAX_MARKDOWN {
                is_cut = true;
                break;
            }
            out += &part;
        }
        for (file, hunks) in self.texts() {
            let mut part = format!("\n#### {}\n\n", code_span(&file));
            push_fenced(&mut part, "diff", &hunks);
            // One long text must not push out the shorter ones after it.
            if out.len() + part.len() <= MAX_MARKDOWN {
                out += &part;
            } else {
                is_cut = true;
            }
        }
        if is_cut {
            out += "\n**This is cut short.** `skillbake diff` prints all of it as text.\n";
        }
        out
    }

    fn summary(&self) -> String {
        let mut summary = self.counts();
        if self.capabilities_unknown && !self.sections().is_empty() {
            summary += UNKNOWN;
        }
        if self.files.iter().any(|file| file.change == "changed" && file.diff.is_none()) {
            summary += NO_TEXT;
        }
        summary
    }

    /// The changes in figures, on one line.
    pub fn counts(&self) -> String {
        if self.sections().is_empty() {
            return "Nothing has changed.".into();
        }
        let capabilities = match self.new_capabilities.len() {
            1 => "1 new capability".into(),
            count => format!("{count} new capabilities"),
        };
        let (origins, files) =
            (counted(self.moves().len(), "new origin"), counted(self.files.len(), "file"));
        let (added, removed) = (counted(self.added.len(), "skill"), self.removed.len());
        let mut summary = format!(
            "{capabilities}, {origins}, {added} added and {removed} removed, {files} changed."
        );
        if !self.licenses.is_empty() {
            let skills = counted(self.licenses.len(), "skill");
            summary = format!("The licence of {skills} has changed. {summary}");
        }
        if !self.teams.is_empty() {
            let teams = counted(self.teams.iter().map(|it| it.teams.len()).sum(), "team");
            summary += &format!(" The skills of {teams} have changed.");
        }
        summary
    }

    fn sections(&self) -> Vec<Section> {
        let lines =
            |all: &[Capability]| grouped(all.iter().map(|it| (&it.name, it.capability.clone())));
        let entries = |all: &[Listed]| {
            let group = |it: &Listed| {
                let name = if it.kind == "agent" {
                    format!("{} (agent)", it.name)
                } else {
                    it.name.clone()
                };
                let origin = it.origin.iter().map(|origin| format!("from {origin}"));
                let licence = it.license.iter().map(|licence| format!("under {licence}"));
                (name, origin.chain(licence).collect())
            };
            all.iter().map(group).collect()
        };
        let files = self
            .files
            .iter()
            .map(|file| (&file.name, format!("{} was {}", file.path, file.change)));
        let sections = [
            ("Changes of licence", self.licenses.iter().map(licence_lines).collect()),
            ("New capabilities", lines(&self.new_capabilities)),
            ("Changes of origin", self.moves()),
            ("Withdrawn", grouped(self.withdrawn.iter().map(|it| (&it.name, it.reason.clone())))),
            ("Added", entries(&self.added)),
            ("Removed", entries(&self.removed)),
            ("Evals", grouped(self.evals.iter().map(|it| (&it.result.skill, it.text.clone())))),
            ("Teams", self.teams.iter().map(|it| (it.who(), it.what())).collect()),
            ("Capabilities that are gone", lines(&self.dropped_capabilities)),
            (
                "Settings",
                self.settings.iter().map(|it| (it.replace('`', "'"), Vec::new())).collect(),
            ),
            ("Files", grouped(files)),
        ];
        let filled = sections.into_iter().filter(|(_, groups)| !groups.is_empty());
        filled.map(|(title, groups)| Section { title, groups }).collect()
    }

    /// What moved, with from where to where. A step to another commit is the least, and comes last.
    pub(super) fn moves(&self) -> Vec<(String, Vec<String>)> {
        let moves = self.origins.iter().map(|it| (&*it.name, [it.old.as_ref(), it.new.as_ref()]));
        let changes = OriginChanges::of(moves);
        let (mut groups, mut steps) = (Vec::new(), Vec::new());
        for ([old, new], names) in changes.of_sources {
            let skills = counted(names.len(), "skill");
            if old.repository == new.repository {
                let [from, to] = [old, new].map(|it| it.commit.unwrap_or("no commit"));
                let step = format!("{skills} moved from {from:.12} to {to:.12}");
                steps.push((new.repository.into(), vec![step]));
            } else {
                let lines = vec![format!("now {new}"), format!("for {}", some_of(&names, 3))];
                groups.push((old.to_string(), lines));
            }
        }
        for (name, origins) in changes.of_entries {
            let [old, new] = origins.map(Provenance::describe);
            groups.push((name.into(), vec![format!("was {old}"), format!("now {new}")]));
        }
        [groups, steps].concat()
    }

    /// Each file's name and its hunks, fit to be printed.
    fn texts(&self) -> impl Iterator<Item = (String, String)> {
        self.files.iter().filter_map(|file| {
            let lines = Vec::from_iter(file.diff.as_ref()?.lines().map(visible));
            Some((visible(&format!("{}/{}", file.name, file.path)), lines.join("\n")))
        })
    }
}

fn licence_lines(change: &LicenceChange) -> (String, Vec<String>) {
    let mut lines = Vec::new();
    if change.old != change.new {
        let [old, new] = [&change.old, &change.new].map(|it| it.as_deref().unwrap_or(NO_LICENCE));
        lines.extend([format!("was {old}"), format!("now {new}")]);
    }
    if change.text_changed {
        lines.push("its licence file is not the same".into());
    }
    (change.name.clone(), lines)
}

fn grouped<'n>(lines: impl Iterator<Item = (&'n String, String)>) -> Vec<(String, Vec<String>)> {
    let mut groups: Vec<(String, Vec<_>)> = Vec::new();
    for (name, line) in lines {
        match groups.last_mut() {
            Some((last, lines)) if last == name => lines.push(line),
            _ => groups.push((name.clone(), vec![line])),
        }
    }
    groups
}
