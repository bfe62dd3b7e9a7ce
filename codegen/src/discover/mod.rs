//! Finds a library's files and reads them. No later stage touches the disk.

mod admit;
mod agents;
pub mod globs;
mod walk;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde_spanned::Spanned;
use skillbake_tables::paths;

use crate::config::{self, Config, Invalid, Profile};
use crate::report::LeftOut;
use crate::source::{Origin, Source};
use crate::{Error, Selection, check};
use globs::Globs;

pub const MAX_ENTRY: u64 = 1 << 20;
pub const MAX_FILE: u64 = 64 << 20;
pub const MAX_LIBRARY: u64 = 256 << 20;
pub const MAX_SKILLS: usize = 50_000;

pub const REGISTRY: &str = "skills-registry.json";

/// Everything that was read.
#[derive(Default)]
pub struct Sources {
    pub config: Config,
    pub config_file: Option<Arc<Source>>,
    pub lock_file: Option<Arc<Source>>,
    pub registry: Option<Arc<Source>>,
    /// The policy's `rules_text`.
    pub governance: Option<Arc<Source>>,
    /// The licence files at the layers' roots, which must go with a bundle.
    pub licences: Vec<Arc<Source>>,
    pub secret_tables: Vec<u8>,
    pub layers: Vec<Layer>,
    pub folders: Vec<Folder>,
    /// Each agent file, as a folder of one file.
    pub agents: Vec<Folder>,
    pub flaws: Vec<(Origin, Flaw)>,
    pub left_out: Vec<LeftOut>,
    /// The paths whose change calls for a new build.
    pub inputs: Vec<PathBuf>,
}

pub struct Layer {
    pub root: Origin,
    /// The name of the root folder.
    pub name: String,
    pub profile: Profile,
    /// Whether it came from a `[[layer]]`, and so is someone else's to edit.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `fix` asks"))]
    pub vendored: bool,
    /// What exists in the layer but is in no skill: loose files, and what was left out.
    pub unembedded: HashSet<String>,
    /// Links to a folder that is counted elsewhere: the link's path, and the folder's.
    pub aliases: Vec<(String, String)>,
}

/// A skill's folder.
pub struct Folder {
    pub origin: Origin,
    /// The folder's own name, which a link to it need not have.
    pub name: String,
    /// `SKILL.md`, or what stands for it.
    pub entry: Member,
    /// The other files, by path.
    pub files: Vec<Member>,
}

/// A file of a skill.
#[derive(Clone)]
pub struct Member {
    /// The path inside the skill.
    pub path: String,
    pub source: Arc<Source>,
}

/// What was wrong with a path. The rules put it into words.
pub enum Flaw {
    Unreadable(String),
    EscapingLink,
    DanglingLink,
    /// A skill whose entry file is a link that dangles, or leads to a file of another name.
    BadEntryLink,
    BeneathRootSkill,
    TooLarge {
        size: u64,
        limit: u64,
    },
    LibraryTooLarge,
    NoSkills,
}

/// `on_entry` is given each skill's entry file as soon as it is read.
pub fn discover(selection: &Selection, on_entry: &dyn Fn(&Arc<Source>)) -> Result<Sources, Error> {
    let mut sources = Sources::default();
    let first = selection.dirs.first().ok_or("no library was named".to_owned())?;
    let root = layer_root(0, first)?;
    sources.config_file = read_optional(root.join(config::FILE))?;
    sources.lock_file = read_optional(root.join(config::LOCK_FILE))?;
    let config_file = sources.config_file.clone();
    let invalid = |fault: Invalid| match &config_file {
        Some(file) => check::invalid_config(file, fault),
        None => Error::Other(fault.message),
    };
    if let Some(file) = &config_file {
        let text = file.text().ok_or_else(|| invalid(not_unicode(file)))?;
        sources.config = Config::parse(text).map_err(invalid)?;
    }
    let leaves = |path: &&Spanned<String>| {
        let path = path.get_ref();
        path.starts_with(['/', '\\'])
            || path.contains(':')
            || path.split(['/', '\\']).any(|part| part == "..")
    };
    if let Some(path) = sources.config.paths().find(leaves).filter(|_| selection.confined) {
        let help = "a bundle holds all that it needs; ask the sender to export it again";
        return Err(invalid(Invalid::at(path, "this path leaves the library's folder", help)));
    }
    sources.config.profile = selection.profile.unwrap_or(sources.config.profile);

    let config = &sources.config;
    for (index, dir) in selection.dirs.iter().enumerate() {
        sources.layers.push(Layer::new(layer_root(index, dir)?, config.profile, false));
    }
    for layer in &config.layer {
        let dir = first.join(layer.path.get_ref().replace('\\', "/"));
        let root = layer_root(sources.layers.len(), &dir).map_err(|message| {
            invalid(Invalid::at(
                &layer.path,
                message.rsplit_once("; ").map_or(&*message, |(cause, _)| cause),
                "a layer's path starts at the folder of skillbake.toml",
            ))
        })?;
        sources.layers.push(Layer::new(root, layer.profile.unwrap_or(config.profile), true));
    }
    let named = |path: &Spanned<String>| {
        let help = "the path starts at the folder of skillbake.toml";
        let missing = || invalid(Invalid::at(path, format!("there is no file `{path}`"), help));
        read_optional(beside(&root, path.get_ref()))?.ok_or_else(missing)
    };
    sources.registry = match &config.registry {
        Some(path) => Some(named(path)?),
        None => find_registry(&sources.layers[0])?,
    };
    if let Some(path) = config.rules_text() {
        let file = named(path)?;
        let text = file.text().ok_or_else(|| check::invalid_config(&file, not_unicode(&file)))?;
        if let Some(fault) = governance_fault(text) {
            return Err(invalid(Invalid::at(
                path,
                format!("`{path}` {fault}"),
                "head its sections `## TIER-0` to `## TIER-3`",
            )));
        }
        sources.governance = Some(file);
    }
    let beside_config = sources.registry.iter().chain(&sources.governance);
    sources.inputs.extend(beside_config.map(|file| file.origin.disk.clone()));

    let patterns = config.exclude.iter().map(|glob| glob.get_ref()).chain(&selection.exclude);
    let exclude = Globs::anywhere(patterns).map_err(|error| format!("--exclude: {error}"))?;
    // The automaton is built while the walk waits for the disk.
    let formats = config.secret_formats();
    let ((), tables) = crate::parallel::join(
        || walk::read_layers(&mut sources, &exclude, selection, on_entry),
        || skillbake_tables::secrets::generate(&formats),
    );
    sources.secret_tables = tables.map_err(|cause| invalid(sources.config.blame_format(cause)))?;
    if let Some(path) = sources.config.agents.clone() {
        agents::read_folder(&mut sources, &path, &exclude).map_err(invalid)?;
    }
    Ok(sources)
}

impl Layer {
    /// What a path of the config may start with, to say which layer it means. The first layer's
    /// is fixed, so that a library means the same whatever its folder is called.
    pub fn qualifier(&self) -> &str {
        if self.root.layer == 0 { "skills" } else { &self.name }
    }

    fn new(root: Origin, profile: Profile, vendored: bool) -> Self {
        let name = root.disk.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { root, name, profile, vendored, unembedded: HashSet::new(), aliases: Vec::new() }
    }
}

/// The line of a file that is not valid UTF-8, and what to do about it.
pub fn not_unicode(file: &Source) -> Invalid {
    let bytes = file.bytes();
    let bad = str::from_utf8(bytes).err().map(|error| error.valid_up_to());
    let (at, cause) = match bad.filter(|_| !bytes.contains(&0)) {
        Some(at) => (
            at,
            format!("byte 0x{:02X} suggests a legacy encoding such as Windows-1252", bytes[at]),
        ),
        None => (
            memchr::memchr(0, bytes).unwrap_or(0),
            "it holds NUL bytes, as a binary file does".into(),
        ),
    };
    let message = format!("this file is not Unicode text: {cause}");
    Invalid { span: at..at, message, help: "save it as UTF-8".into() }
}

fn governance_fault(text: &str) -> Option<String> {
    match text.lines().filter_map(skillbake_tables::policy::tier_heading).max() {
        None => Some("has no section for a tier".into()),
        Some(tier) => {
            (tier > 3).then(|| format!("has a section for tier {tier}, which does not exist"))
        }
    }
}

fn layer_root(layer: usize, dir: &Path) -> Result<Origin, String> {
    let typed = dir.to_string_lossy();
    let shown = match paths::normalise(&typed) {
        path if typed.starts_with(std::path::is_separator) => format!("/{path}"),
        path if path.is_empty() => ".".into(),
        path => path,
    };
    match fs::canonicalize(dir) {
        Ok(disk) if disk.is_dir() => Ok(Origin { layer, relative: String::new(), shown, disk }),
        Ok(_) => Err(format!("`{shown}` is a file; name the folder that holds it")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(format!(
            "there is no folder `{shown}`; name the folder of your skills, or start one with `skillbake init`"
        )),
        Err(error) => Err(format!("cannot open `{shown}`: {error}")),
    }
}

/// A path that the config gives, which may lead out of the layer.
fn beside(root: &Origin, path: &str) -> Origin {
    let mut origin = root.join(&path.replace('\\', "/"));
    let lead = if origin.shown.starts_with('/') { "/" } else { "" };
    origin.shown = format!("{lead}{}", paths::normalise(&origin.shown));
    origin
}

/// Looks where Leeway libraries keep their registry.
fn find_registry(layer: &Layer) -> Result<Option<Arc<Source>>, String> {
    let outside: &[&str] = if layer.name == "skills" { &["../scripts/", "../"] } else { &[] };
    let folders = ["", "scripts/"].iter().chain(outside);
    let mut found =
        folders.map(|folder| read_optional(beside(&layer.root, &format!("{folder}{REGISTRY}"))));
    found.find_map(Result::transpose).transpose()
}

fn read_optional(origin: Origin) -> Result<Option<Arc<Source>>, String> {
    if !origin.disk.is_file() {
        return Ok(None);
    }
    match read(&origin, MAX_FILE) {
        Ok(source) => Ok(Some(source)),
        Err(Flaw::Unreadable(cause)) => Err(format!("cannot read `{}`: {cause}", origin.shown)),
        Err(_) => Err(format!("`{}` is larger than 64 MiB; is it the right file?", origin.shown)),
    }
}

fn read(origin: &Origin, limit: u64) -> Result<Arc<Source>, Flaw> {
    let unreadable = |error: io::Error| Flaw::Unreadable(error.to_string());
    let file = fs::File::open(&origin.disk).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if metadata.len() > limit {
        return Err(Flaw::TooLarge { size: metadata.len(), limit });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(limit).read_to_end(&mut bytes).map_err(unreadable)?;
    #[cfg(unix)]
    let executable = std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0;
    #[cfg(not(unix))]
    let executable = bytes.starts_with(b"#!");
    Ok(Source::new(origin.clone(), bytes, executable))
}
