//! The config, the files that it names, and the layers.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use serde_spanned::Spanned;
use skillbake_catalog::evals::Summary;
use skillbake_files::paths;

use super::checkout::Checkouts;
use super::error::{BadFolder, Error};
use super::modes::Modes;
use super::reader::{MAX_ENTRY, MAX_FILE, read_optional};
use super::{Layer, Model, Trial, added};
use crate::config::{self, Config, Invalid, folder_key};
use crate::library::content::{Content, Origin};
use crate::library::evals::{self, EvalsFile};
use crate::library::rule::Rule;
use crate::library::selection::Selection;
use crate::library::upstream;

pub const REGISTRY: &str = "skills-registry.json";
const MAX_REGISTRY: u64 = 16 << 20;
const PATH_HELP: &str = "the path starts at the folder of skillbake.toml";

pub struct Setup {
    pub config: Config,
    pub config_file: Option<Arc<Content>>,
    pub lock_file: Option<Arc<Content>>,
    /// What `eval` has found, also of skills that are gone.
    pub evals: Vec<Summary>,
    pub registry: Option<Arc<Content>>,
    /// The policy's `rules_text`.
    pub governance: Option<Arc<Content>>,
    /// The folder of agent files.
    pub agents: Option<Origin>,
    /// The one that `[search]` names.
    pub model: Option<Model>,
    pub layers: Vec<Layer>,
    /// The file in which `add` recorded each source.
    pub source_records: Vec<Arc<Content>>,
    /// Whether the folders are read as a git checkout, with its ignored files and its links in
    /// files. An unpacked bundle is none, whatever repository it lies in.
    pub is_checkout: bool,
    checkouts: Checkouts,
}

/// The config's file and its folder, from which its paths start.
struct ConfigFile<'c> {
    root: &'c Origin,
    file: &'c Arc<Content>,
}

/// The files and folders that the config names, apart from its layers.
#[derive(Default)]
struct Named {
    registry: Option<Arc<Content>>,
    governance: Option<Arc<Content>>,
    agents: Option<Origin>,
    model: Option<Model>,
}

impl Setup {
    pub fn read(selection: &Selection, rules: &[&Rule], trials: &[Trial]) -> Result<Self, Error> {
        let first = selection.dirs.first().ok_or(Error::NoFolderNamed)?;
        let root = layer_root(0, first)?;
        let config_file = read_optional(root.join(config::FILE), config::MAX_FILE)?;
        let lock_file = read_optional(root.join(config::LOCK_FILE), MAX_FILE)?;
        // A stranger's results say nothing of this user's agent.
        let results = if selection.confined {
            None
        } else {
            read_optional(root.join(evals::FILE), evals::MAX_FILE)?
        };
        let results = results.map(|file| EvalsFile::read(file.bytes())).transpose()?;
        let written = config_file.as_ref().map(|file| ConfigFile { root: &root, file });
        let mut config = match &written {
            Some(written) => written.parse(rules, selection.confined)?,
            None => Config::default(),
        };
        config.profile = selection.profile.unwrap_or(config.profile);

        let mut layers = Vec::new();
        for dir in &selection.dirs {
            layers.push(Layer::new(layer_root(layers.len(), dir)?, config.profile, false));
        }
        if let Some(written) = &written {
            for layer in &config.layer {
                let root = written.layer_root(layers.len(), first, &layer.path)?;
                layers.push(Layer::new(root, layer.profile.unwrap_or(config.profile), true));
            }
        }
        let Named { registry, governance, agents, model } = match &written {
            Some(written) => written.named(&config, selection.confined)?,
            None => Named::default(),
        };
        layers.extend(added::layers(&root, layers.len(), trials)?);
        let added = layers.iter().filter(|layer| layer.upstream.is_some());
        let records = added.filter_map(|layer| {
            read_optional(layer.root.join(upstream::FILE), upstream::MAX_RECORD).transpose()
        });
        let source_records = records.collect::<Result<_, _>>()?;
        let registry = match registry {
            Some(named) => Some(named),
            None => find_registry(&layers[0])?,
        };
        let is_checkout = !selection.confined;
        Ok(Self {
            config,
            config_file,
            lock_file,
            evals: results.map_or(Vec::new(), |kept| kept.results),
            registry,
            governance,
            agents,
            model,
            layers,
            source_records,
            is_checkout,
            checkouts: Checkouts::default(),
        })
    }

    pub(super) fn checkouts(&self) -> Option<&Checkouts> {
        if self.is_checkout { Some(&self.checkouts) } else { None }
    }

    pub(super) fn modes(&self, layer: usize) -> Modes<'_> {
        Modes { checkouts: self.checkouts(), upstream: self.layers[layer].upstream.as_ref() }
    }
}

impl ConfigFile<'_> {
    fn parse(&self, rules: &[&Rule], is_confined: bool) -> Result<Config, Error> {
        let config =
            Config::parse(text_of(self.file)?, rules).map_err(|fault| self.invalid(fault))?;
        if is_confined && let Some(path) = config.paths().find(|path| leaves(path.get_ref())) {
            let help = "a bundle holds all that it needs; ask the sender to export it again";
            let fault = Invalid::at(path, "this path leaves the library's folder", help);
            return Err(self.invalid(fault));
        }
        Ok(config)
    }

    fn named(&self, config: &Config, is_confined: bool) -> Result<Named, Error> {
        let read_registry = |path| self.read(path, MAX_REGISTRY);
        let find_model =
            |name| Model::find(self.root, name, is_confined).map_err(|fault| self.invalid(fault));
        Ok(Named {
            registry: config.registry.as_ref().map(read_registry).transpose()?,
            governance: config.rules_text().map(|path| self.governance(path)).transpose()?,
            agents: config.agents.as_ref().map(|path| self.folder(path)).transpose()?,
            model: config.search.model.as_ref().map(find_model).transpose()?,
        })
    }

    fn layer_root(
        &self,
        layer: usize,
        first: &Path,
        path: &Spanned<String>,
    ) -> Result<Origin, Error> {
        layer_root(layer, &first.join(path.get_ref().replace('\\', "/"))).map_err(|cause| {
            let help = "a layer's path starts at the folder of skillbake.toml";
            self.invalid(Invalid::at(path, cause.to_string(), help))
        })
    }

    fn read(&self, path: &Spanned<String>, limit: u64) -> Result<Arc<Content>, Error> {
        read_optional(beside(self.root, path.get_ref()), limit)?.ok_or_else(|| {
            self.invalid(Invalid::at(path, format!("there is no file `{path}`"), PATH_HELP))
        })
    }

    fn governance(&self, path: &Spanned<String>) -> Result<Arc<Content>, Error> {
        let file = self.read(path, MAX_ENTRY)?;
        let tiers = text_of(&file)?.lines().filter_map(skillbake_catalog::policy::tier_heading);
        let message = match tiers.max() {
            Some(0..=3) => return Ok(file),
            Some(tier) => format!("`{path}` has a section for tier {tier}, which does not exist"),
            None => format!("`{path}` has no section for a tier"),
        };
        Err(self.invalid(Invalid::at(
            path,
            message,
            "head its sections `## TIER-0` to `## TIER-3`",
        )))
    }

    fn folder(&self, path: &Spanned<String>) -> Result<Origin, Error> {
        let named = beside(self.root, path.get_ref());
        match fs::canonicalize(&named.disk) {
            Ok(disk) if disk.is_dir() => {
                Ok(Origin { relative: folder_key(path.get_ref()), disk, ..named })
            }
            _ => Err(self.invalid(Invalid::at(
                path,
                format!("there is no folder `{path}`"),
                PATH_HELP,
            ))),
        }
    }

    fn invalid(&self, fault: Invalid) -> Error {
        Error::Config { file: self.file.clone(), fault }
    }
}

fn text_of(file: &Arc<Content>) -> Result<&str, Error> {
    file.intact_text()
        .ok_or_else(|| Error::Config { file: file.clone(), fault: Invalid::not_unicode(file) })
}

/// Whether a path could lead out of its folder, on any system.
fn leaves(path: &str) -> bool {
    // A model's path is read without the spaces around it.
    let path = path.trim();
    path.starts_with(['/', '\\'])
        || path.contains(':')
        || path.split(['/', '\\']).any(|part| part == "..")
}

fn layer_root(layer: usize, dir: &Path) -> Result<Origin, BadFolder> {
    let typed = dir.to_string_lossy();
    let shown = match paths::normalise(&typed) {
        path if typed.starts_with(std::path::is_separator) => format!("/{path}"),
        path if path.is_empty() => ".".into(),
        path => path,
    };
    match fs::canonicalize(dir) {
        Ok(disk) if disk.is_dir() => Ok(Origin { layer, relative: String::new(), shown, disk }),
        Ok(_) => Err(BadFolder::IsFile(shown)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(BadFolder::Missing(shown)),
        Err(error) => Err(BadFolder::Closed(shown, error)),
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
fn find_registry(layer: &Layer) -> Result<Option<Arc<Content>>, Error> {
    let outside: &[&str] = if layer.name == "skills" { &["../scripts/", "../"] } else { &[] };
    let folders = ["", "scripts/"].iter().chain(outside);
    let mut found = folders.map(|folder| {
        read_optional(beside(&layer.root, &format!("{folder}{REGISTRY}")), MAX_REGISTRY)
    });
    found.find_map(Result::transpose).transpose()
}
