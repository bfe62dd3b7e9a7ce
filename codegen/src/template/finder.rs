//! Finds the template for a target: in the user's folder, beside this executable or in the cache.
//! One that is in none of them is compiled into the cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use skillbake_files::digest::Digest;
use skillbake_files::disk;

use super::cache::Cache;
use super::cargo::{self, Cargo, Tuning};
use super::error::Error;
use super::file::{BuildInfo, Kind, Maker, Template};
use super::server_code::ServerCode;
use super::{toolchain, vendor};
use crate::emit::Toolchain;
use crate::library::cache;

/// The target that this skillbake was compiled for.
const HOST: &str = env!("SKILLBAKE_HOST");

/// Which templates are wanted, and how one that is missing gets compiled.
#[derive(Default)]
pub struct Wanted<'w> {
    /// With none, it is this machine's.
    pub targets: &'w [String],
    pub http: bool,
    /// Whether they must be able to run a search model.
    pub model: bool,
    /// A folder of templates, which is tried first.
    pub folder: Option<&'w Path>,
    /// Whether the user's `RUSTFLAGS` and cargo profiles are left out.
    pub is_reproducible: bool,
    pub offline: bool,
    /// A folder that `vendor` filled.
    pub vendor: Option<&'w Path>,
}

pub struct Finder<'f> {
    wanted: Wanted<'f>,
    code: &'f ServerCode,
    maker: Maker,
    note: fn(&str),
    tuning: Tuning,
    /// In the order in which they are tried.
    shelves: Vec<Shelf>,
}

/// A folder of templates.
struct Shelf {
    folder: PathBuf,
    /// What to do about a template in it that cannot be used.
    fix: &'static str,
}

impl<'f> Finder<'f> {
    /// `note` is told of each long wait.
    pub fn new(wanted: Wanted<'f>, code: &'f ServerCode, note: fn(&str)) -> Result<Self, Error> {
        let maker = code.maker();
        let tuning = if wanted.is_reproducible { Tuning::new() } else { cargo::own_tuning() };
        let mut shelves = Vec::new();
        if let Some(folder) = wanted.folder {
            if !folder.is_dir() {
                return Err(Error::NoFolder(folder.into()));
            }
            let fix = "take the templates from the same release as this skillbake, or make them with `skillbake template`";
            shelves.push(Shelf { folder: folder.into(), fix });
        }
        // A package manager puts a link to the executable on the PATH.
        if let Ok(program) = env::current_exe() {
            let program = fs::canonicalize(&program).unwrap_or(program);
            let fix = "install skillbake again, with its `templates` folder";
            shelves.push(Shelf { folder: program.with_file_name("templates"), fix });
        }
        if let Some(cache) = cache::folder() {
            let fix = "delete it, and the next build compiles it anew";
            shelves.push(Shelf { folder: folder_in_cache(&cache, &maker, &tuning), fix });
        }
        Ok(Self { wanted, code, maker, note, tuning, shelves })
    }

    /// The template for each target that is wanted, or else for this machine.
    pub fn templates(&self) -> Result<Vec<Template>, Error> {
        let mut seen = BTreeSet::new();
        let targets = self.wanted.targets.iter().filter(|target| seen.insert(*target));
        let mut targets: Vec<_> = targets.map(|target| Some(target.as_str())).collect();
        if targets.is_empty() {
            targets.push(None);
        }
        let obtain = |target| match self.find(target)? {
            Some(template) => Ok(template),
            None => self.compile(target),
        };
        targets.into_iter().map(obtain).collect()
    }

    /// Like [`Self::templates`], but where no target is wanted, for each that has a template.
    pub fn all_templates(&self) -> Result<Vec<Template>, Error> {
        let shelved = self.shelved_targets();
        if !self.wanted.targets.is_empty() || shelved.is_empty() {
            return self.templates();
        }
        shelved.iter().filter_map(|target| self.find(Some(target)).transpose()).collect()
    }

    /// Makes a template of an executable that cargo has compiled already, for this machine.
    pub fn adopt(&self, executable: &Path) -> Result<Template, Error> {
        let toolchain = toolchain::find(self.code, Some(HOST))?;
        self.pack(&Cache::open(self.code, self.note)?, toolchain, |_| Ok(executable.into()))
    }

    fn kind(&self, target: &str) -> Kind {
        Kind::new(target, self.wanted.http, self.wanted.model)
    }

    fn find(&self, target: Option<&str>) -> Result<Option<Template>, Error> {
        let native = [HOST.replace("-linux-gnu", "-linux-musl"), HOST.into()];
        let targets = target.map_or(native.to_vec(), |target| vec![target.into()]);
        for shelf in &self.shelves {
            for target in &targets {
                let kind = self.kind(target);
                let path = shelf.folder.join(kind.file_name());
                if path.is_file() {
                    let template = Template::open(disk::read(&path)?, &self.maker, &kind);
                    return template.map(Some).map_err(|fault| Error::Unusable {
                        path,
                        fault: Box::new(fault),
                        fix: shelf.fix,
                    });
                }
            }
        }
        Ok(None)
    }

    fn compile(&self, target: Option<&str>) -> Result<Template, Error> {
        let toolchain =
            toolchain::find(self.code, target).map_err(|cause| self.missing(target, cause))?;
        let cache = Cache::open(self.code, self.note)?;
        // Another build may have compiled it while this one waited for the cache.
        if let Some(template) = self.find(Some(&toolchain.target))? {
            return Ok(template);
        }
        let template = self.pack(&cache, toolchain, |cargo| cargo.executable())?;
        let folder = folder_in_cache(&cache.root, &self.maker, &self.tuning);
        let path = folder.join(template.build_info.kind.file_name());
        disk::rewrite(&path, template.file(), disk::Mode::Plain)?;
        Ok(template)
    }

    fn pack(
        &self,
        cache: &Cache,
        toolchain: Toolchain,
        executable: impl FnOnce(&Cargo<'_>) -> Result<PathBuf, Error>,
    ) -> Result<Template, Error> {
        let kind = self.kind(&toolchain.target);
        let vendor = vendor::find(self.wanted.vendor, self.wanted.offline, cache)?;
        let cargo = Cargo {
            cache,
            kind: &kind,
            tuning: &self.tuning,
            offline: self.wanted.offline,
            vendor: vendor.as_deref(),
            note: self.note,
        };
        let executable = disk::read(&executable(&cargo)?)?;
        let crates = cargo.crates(self.code)?;
        Ok(Template::new(
            BuildInfo { maker: self.maker.clone(), kind, rustc: toolchain.rustc, crates },
            &executable,
        ))
    }

    /// The error for a template that is not there and cannot be compiled.
    fn missing(&self, target: Option<&str>, cause: toolchain::Error) -> Error {
        let file_name = self.kind(target.unwrap_or(HOST)).file_name();
        Error::Missing { file_name, cause, other_targets: self.shelved_targets() }
    }

    /// The targets that have a template of the kind that is wanted, in order.
    fn shelved_targets(&self) -> Vec<String> {
        let entries =
            self.shelves.iter().filter_map(|shelf| shelf.folder.read_dir().ok()).flatten();
        let kinds = entries.filter_map(|entry| Kind::of_file(entry.ok()?.file_name().to_str()?));
        let targets: BTreeSet<_> =
            kinds.filter(|kind| *kind == self.kind(&kind.target)).map(|kind| kind.target).collect();
        Vec::from_iter(targets)
    }
}

/// Each skillbake and each tuning has a folder of its own, so that none is served another's server.
fn folder_in_cache(cache: &Path, maker: &Maker, tuning: &Tuning) -> PathBuf {
    let key = Digest::of_json(&(maker, tuning)).hex();
    cache.join("templates").join(&key[..16])
}
