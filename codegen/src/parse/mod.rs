//! Turns the files that were read into skills. Parsing never fails: what cannot be read is kept
//! beside what can, for the rules to report.

pub mod agent;
mod ahead;
pub mod decode;
pub mod document;
pub mod frontmatter;
pub mod header;
pub mod markdown;
pub mod naming;
pub mod registry;
pub mod repair;
pub mod skill;
mod yaml;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::Selection;
use crate::config::{Invalid, folder_key};
use crate::discover::{Folder, Layer, Sources};
use crate::report::LeftOut;
use crate::source::{Origin, Source, below, file_name, join};
pub use ahead::Ahead;
use skill::{Outside, Skill};

/// A library as it was written, faults included.
pub struct Library {
    /// What was read, less the folders, which have become skills.
    pub sources: Sources,
    /// The skills by name, then the agents by name.
    pub skills: Vec<Skill>,
    pub index: naming::Index,
    pub clashes: Vec<naming::Clash>,
    /// Skills whose entry file cannot be parsed.
    pub broken: Vec<(Folder, Failure)>,
    /// Skills that are turned off.
    pub disabled: Vec<Origin>,
    pub registry: Result<Vec<registry::Entry>, Invalid>,
    /// The registry's entries that name no skill's folder, by index.
    pub unmatched_entries: Vec<usize>,
    /// Where the config has a `[skill."…"]` that names no skill's folder.
    pub unmatched_facts: Vec<Range<usize>>,
    /// The names of the skills that are there but cannot be served.
    absent: HashMap<String, Absence>,
}

#[derive(Clone, Copy, PartialEq)]
enum Absence {
    Disabled,
    Broken,
}

/// Why an entry file cannot be parsed.
#[derive(Debug)]
pub enum Failure {
    NotText,
    Syntax(Range<usize>, String),
    Limit(Range<usize>, &'static str),
}

pub fn parse(mut sources: Sources, ahead: &Ahead, selection: &Selection) -> Library {
    let registry = sources.registry.as_deref().map_or(Ok(Vec::new()), registry::parse);
    let entries = registry.as_deref().unwrap_or_default();
    let skills = std::mem::take(&mut sources.folders).into_iter().map(|folder| (folder, false));
    let folders =
        skills.chain(std::mem::take(&mut sources.agents).into_iter().map(|file| (file, true)));

    let mut listed = HashMap::new();
    for (at, entry) in entries.iter().enumerate().rev() {
        listed.extend(
            registry::folders(&entry.facts.path, &sources.layers[0].name)
                .into_iter()
                .map(|folder| (folder, at)),
        );
    }
    let facts: HashMap<_, _> = sources
        .config
        .skill
        .iter()
        .map(|(key, facts)| (folder_key(key.get_ref()), (key, facts)))
        .collect();

    let (mut matched_entries, mut matched_facts) = (HashSet::new(), HashSet::new());
    let with_facts = |(folder, is_agent): (Folder, bool)| {
        let Origin { layer, relative, .. } = &folder.origin;
        let entry = listed.get(relative).filter(|_| *layer == 0).copied();
        let named = facts
            .get(&folder_key(&join(sources.layers[*layer].qualifier(), relative)))
            .or_else(|| facts.get(relative));
        matched_entries.extend(entry.map(|at| &entries[at].facts.path));
        matched_facts.extend(named.map(|(key, _)| key.span()));
        let outside = Outside {
            config: named.map(|(_, facts)| *facts).zip(sources.config_file.as_ref()),
            registry: entry.map(|at| &entries[at]).zip(sources.registry.as_ref()),
        };
        (folder, is_agent, outside)
    };
    let read = crate::parallel::map(
        folders.map(with_facts).collect::<Vec<_>>(),
        |done| selection.report("parsing", done),
        |(folder, is_agent, outside)| read(folder, is_agent, outside, ahead),
    );

    let (mut skills, mut broken, mut disabled) = (Vec::new(), Vec::new(), Vec::new());
    let mut absent = HashMap::new();
    let mut set_aside = |folder: &Folder, why: Absence| {
        let text = folder.entry.source.text().unwrap_or_default();
        let declared = text.lines().take(20).find_map(|line| line.strip_prefix("name:"));
        let names = declared.into_iter().chain([&*folder.name]);
        absent.extend(names.map(|name| (naming::slug(name), why)));
        sources.layers[folder.origin.layer].unembedded.insert(folder.origin.relative.clone());
    };
    for one in read {
        match one {
            Read::Skill(skill) => skills.push(*skill),
            Read::Disabled(folder) => {
                set_aside(&folder, Absence::Disabled);
                disabled.push(folder.origin);
            }
            Read::Broken(folder, failure) => {
                set_aside(&folder, Absence::Broken);
                broken.push((folder, failure));
            }
        }
    }

    let unmatched_entries = (0..entries.len())
        .filter(|at| !matched_entries.contains(&entries[*at].facts.path))
        .collect();
    let unmatched_facts = sources
        .config
        .skill
        .keys()
        .map(|key| key.span())
        .filter(|span| !matched_facts.contains(span))
        .collect();
    for (origin, _) in &sources.flaws {
        let folder = origin.relative.strip_suffix("/SKILL.md");
        absent.extend(folder.map(|folder| (naming::slug(file_name(folder)), Absence::Broken)));
        let path = folder.unwrap_or(&origin.relative);
        sources.layers[origin.layer].unembedded.extend((!path.is_empty()).then(|| path.to_owned()));
    }
    let (index, clashes) = Default::default();
    let mut library = Library {
        sources,
        skills,
        index,
        clashes,
        broken,
        disabled,
        registry,
        unmatched_entries,
        unmatched_facts,
        absent,
    };
    library.drop_disabled_files();
    naming::settle(&mut library);
    library
}

/// What a skill's folder or an agent's file turns out to be.
enum Read {
    Skill(Box<Skill>),
    Disabled(Folder),
    Broken(Folder, Failure),
}

fn read(folder: Folder, is_agent: bool, outside: Outside<'_>, ahead: &Ahead) -> Read {
    let document = ahead.document(&folder.entry.source);
    let enabled = outside
        .config
        .and_then(|(facts, _)| facts.enabled)
        .or_else(|| document.as_ref().ok()?.frontmatter.fields.get("enabled")?.as_bool())
        .or_else(|| outside.registry?.0.facts.enabled);
    match document {
        _ if enabled == Some(false) => Read::Disabled(folder),
        Ok(document) if is_agent => Read::Skill(agent::new(folder, document, outside).into()),
        Ok(document) => Read::Skill(Skill::new(folder, document, outside).into()),
        Err(failure) => Read::Broken(folder, failure),
    }
}

/// Whether an `index.md` declares a skill.
pub fn is_index_skill(file: &Source) -> bool {
    let frontmatter = file.text().and_then(|text| frontmatter::Frontmatter::parse(text).ok());
    frontmatter.is_some_and(|found| {
        found.fields.contains_key("name") && found.fields.contains_key("phases")
    })
}

/// The lines of a range of the text, without their newlines, each with its offset.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |next, line| {
        let at = std::mem::replace(next, *next + line.len());
        Some((at, line.strip_suffix('\n').unwrap_or(line)))
    })
}

impl Library {
    /// The names of the skills, without the agents'.
    pub fn skill_names(&self) -> impl Iterator<Item = &str> {
        self.skills.iter().filter(|skill| skill.agent.is_none()).map(|skill| skill.name.as_str())
    }

    /// The layers below the first that have a skill to serve.
    pub fn lower_layers(&self) -> impl Iterator<Item = &Layer> {
        let serves =
            |layer: &&Layer| self.skills.iter().any(|skill| skill.origin.layer == layer.root.layer);
        self.sources.layers[1..].iter().filter(serves)
    }

    /// Whether a name is that of a skill whose fault is reported already.
    pub fn is_broken(&self, name: &str) -> bool {
        self.absence(name) == Some(Absence::Broken)
    }

    pub fn is_disabled(&self, name: &str) -> bool {
        self.absence(name) == Some(Absence::Disabled)
    }

    /// Whether a path exists, or may exist, in a layer without being embedded.
    pub fn is_set_aside(&self, layer: usize, path: &str) -> bool {
        ancestors(path).any(|folder| self.sources.layers[layer].unembedded.contains(folder))
    }

    /// The innermost skill that holds a path of a layer, and the path inside it.
    pub fn holder<'p>(&self, layer: usize, path: &'p str) -> Option<(&Skill, &'p str)> {
        let holds = |folder| {
            Some((&self.skills[self.index.in_folder(layer, folder)?], below(path, folder)?))
        };
        ancestors(path).find_map(holds)
    }

    /// The files of the skills and agents, once each.
    pub fn embedded(&self) -> Vec<&Arc<Source>> {
        distinct(self.skills.iter().flat_map(Skill::members).map(|member| &member.source))
    }

    /// Every file that would be embedded, once each, with the config and those that it names.
    pub fn files(&self) -> Vec<&Arc<Source>> {
        let of_broken = self
            .broken
            .iter()
            .flat_map(|(folder, _)| std::iter::once(&folder.entry).chain(&folder.files));
        let own = self
            .sources
            .config_file
            .iter()
            .chain(&self.sources.registry)
            .chain(&self.sources.governance)
            .chain(&self.sources.licences);
        distinct(
            self.embedded().into_iter().chain(of_broken.map(|member| &member.source)).chain(own),
        )
    }

    fn absence(&self, name: &str) -> Option<Absence> {
        self.absent.get(&naming::slug(name.rsplit(['/', ':']).next()?)).copied()
    }

    /// A skill that is turned off is not served as the files of one around it either.
    fn drop_disabled_files(&mut self) {
        for off in &self.disabled {
            let reason = "turned off with `enabled = false`".into();
            self.sources.left_out.push(LeftOut { path: off.shown.clone(), reason });
            self.sources.flaws.retain(|(origin, _)| !origin.is_within(off));
            for outer in self.skills.iter_mut().filter(|skill| off.is_within(&skill.origin)) {
                outer.files.retain(|file| !outer.origin.join(&file.path).is_within(off));
            }
        }
    }
}

/// A path, then each folder above it, down to the empty path.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at);
    std::iter::once(path.len()).chain(ends).chain([0]).map(|end| &path[..end])
}

fn distinct<'s>(files: impl Iterator<Item = &'s Arc<Source>>) -> Vec<&'s Arc<Source>> {
    let mut seen = HashSet::new();
    files.filter(|source| seen.insert(Arc::as_ptr(source))).collect()
}
