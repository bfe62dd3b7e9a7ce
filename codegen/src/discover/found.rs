//! What a walk finds.

use std::path::PathBuf;
use std::sync::Arc;

use skillbake_files::paths::SHARED;

use crate::library::content::{Content, Origin, below, join};
use crate::library::diagnostic::LeftOut;
use crate::library::name::slug;
use crate::library::plugin::{Plugin, Remote, Surroundings};

#[derive(Default)]
pub struct Found {
    pub skills: Vec<Folder>,
    /// Each agent file, as a folder of one file.
    pub agents: Vec<Folder>,
    /// The licence files at the layers' roots and above the skills, which must go with a bundle.
    pub licences: Vec<Arc<Content>>,
    pub plugins: Vec<Arc<Plugin>>,
    /// For each layer with plugins, a `marketplace.json` that describes them.
    pub plugin_lists: Vec<Arc<Content>>,
    pub passed_over: PassedOver,
    /// The files outside any skill that could be embedded, if a plugin or a skill asked for them.
    pub(super) loose: Vec<Origin>,
    pub flaws: Vec<(Origin, Flaw)>,
    pub left_out: Vec<LeftOut>,
    /// What exists but is in no skill, by layer and path: loose files, and what was left out.
    pub unembedded: Vec<(usize, String)>,
    pub aliases: Vec<Alias>,
    /// The paths whose change calls for a new build.
    pub inputs: Vec<PathBuf>,
}

/// What a repository holds or lists, but does not publish. `add` takes it only on request.
#[derive(Default)]
pub struct PassedOver {
    pub skills: Vec<(Origin, Unpublished)>,
    pub plugins: Vec<Plugin>,
    /// The plugins that a marketplace lists, and that lie in other repositories.
    pub remote: Vec<Remote>,
    /// The `--skill` and `--plugin` values that made something unpublished count.
    pub granted: Vec<String>,
}

/// A link to a folder that is counted under another path of the same layer.
pub struct Alias {
    pub layer: usize,
    pub link: String,
    pub real: String,
}

/// A skill's folder.
pub struct Folder {
    pub origin: Origin,
    /// The folder's own name, which a link to it need not have.
    pub name: String,
    /// `SKILL.md`, or what stands for it.
    pub main: Member,
    /// The other files, by path.
    pub files: Vec<Member>,
    pub around: Surroundings,
}

/// A file of a skill.
#[derive(Clone)]
pub struct Member {
    /// The path inside the skill.
    pub path: String,
    pub content: Arc<Content>,
}

/// What was wrong with a path. The rules put it into words.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Flaw {
    Unreadable(String),
    EscapingLink,
    DanglingLink,
    /// A skill whose main file is a link that dangles, or leads to a file of another name.
    BadEntryLink,
    BeneathRootSkill,
    TooLarge {
        size: u64,
        limit: u64,
    },
    LibraryTooLarge,
    NoSkills,
    /// Its skill names it, and it was left out because git ignores it.
    IgnoredButNamed,
    /// Its skill names it, and it was left out as an editor's backup.
    BackupButNamed,
    /// A key store of this kind, which was left out.
    KeyStore(&'static str),
    /// A plugin's or a marketplace's manifest, with the cause.
    BadManifest(String),
}

/// Why a skill is passed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Unpublished {
    Undeclared,
    Hidden,
    Translation,
    Sample,
    Copy,
    Internal,
    InRootSkill,
    Replaced,
}

impl Unpublished {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Undeclared => "no manifest publishes it",
            Self::Hidden => "in a hidden folder, beside the published skills",
            Self::Translation => "a translation",
            Self::Sample => "a sample",
            Self::Copy => "`skills/` has a skill of its name",
            Self::Internal => "marked `metadata.internal`",
            Self::InRootSkill => "it lies in the skill at the root",
            Self::Replaced => "another of its name was asked for",
        }
    }
}

impl Flaw {
    /// For a source, whose flaws no rule reports, since they are not copied.
    #[cfg(feature = "cli")]
    pub fn in_short(&self) -> &'static str {
        match self {
            Self::KeyStore(kind) => kind,
            Self::TooLarge { .. } | Self::LibraryTooLarge => "too large",
            _ => "it cannot be read",
        }
    }
}

impl Folder {
    /// The text of the main file, or nothing if it is not text.
    pub fn text(&self) -> &str {
        self.main.content.text().unwrap_or_default()
    }

    /// The names that it may be known by, as far as that can be told without parsing it.
    pub fn likely_names(&self) -> impl Iterator<Item = String> {
        let declared = self.text().lines().take(20).find_map(|line| line.strip_prefix("name:"));
        declared.into_iter().chain([self.name.as_str()]).map(slug)
    }
}

impl Member {
    /// Whether it is one of the plugin's files, and lies outside the skill's own folder.
    pub fn is_shared(&self, around: &Surroundings) -> bool {
        let in_plugin = below(&self.path, SHARED).zip(around.plugins.first());
        in_plugin
            .is_some_and(|(path, plugin)| self.content.origin.relative == join(&plugin.root, path))
    }
}

impl Found {
    pub fn append(&mut self, other: Self) {
        self.skills.extend(other.skills);
        self.agents.extend(other.agents);
        self.licences.extend(other.licences);
        self.plugins.extend(other.plugins);
        self.plugin_lists.extend(other.plugin_lists);
        self.passed_over.skills.extend(other.passed_over.skills);
        self.passed_over.plugins.extend(other.passed_over.plugins);
        self.passed_over.remote.extend(other.passed_over.remote);
        self.passed_over.granted.extend(other.passed_over.granted);
        self.loose.extend(other.loose);
        self.flaws.extend(other.flaws);
        self.left_out.extend(other.left_out);
        self.unembedded.extend(other.unembedded);
        self.aliases.extend(other.aliases);
        self.inputs.extend(other.inputs);
    }

    pub fn flaw(&mut self, origin: &Origin, flaw: Flaw) {
        self.flaws.push((origin.clone(), flaw));
    }

    pub fn leave_out(&mut self, origin: &Origin, reason: &str) {
        self.note_unembedded(origin);
        self.left_out.push(LeftOut { path: origin.shown.clone(), reason: reason.into() });
    }

    /// Notes that something is not embedded, where nobody would expect it to be.
    pub fn note_unembedded(&mut self, origin: &Origin) {
        self.unembedded.push((origin.layer, origin.relative.clone()));
    }
}
