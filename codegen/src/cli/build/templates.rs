//! Finds the template for a target: in the user's folder, beside this executable or in the cache.
//! One that is in none of them is compiled into the cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, anyhow, bail};
use skillbake::bake::template::{Kind, Record, Template};
use skillbake_files::digest::Digest;
use skillbake_files::disk;

use super::cache::Cache;
use super::cargo::{self, Cargo, Tuning};
use super::source::MAKER;
use super::{toolchain, vendor};
use crate::args::Compile;
use crate::files;

/// The target that this skillbake was compiled for.
const HOST: &str = env!("SKILLBAKE_HOST");

pub struct Templates<'o> {
    options: &'o Compile,
    /// Whether they must be able to run a search model.
    has_model: bool,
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

impl<'o> Templates<'o> {
    /// With `is_reproducible`, the user's `RUSTFLAGS` and cargo profiles are left out.
    pub fn new(options: &'o Compile, named: Option<&Path>, is_reproducible: bool) -> Result<Self> {
        let tuning = if is_reproducible { Tuning::new() } else { cargo::own_tuning() };
        let mut shelves = Vec::new();
        if let Some(folder) = named {
            if !folder.is_dir() {
                bail!(
                    "there is no folder `{}`; give --templates the folder that holds the `.template` files",
                    folder.display()
                );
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
        if let Some(cache) = Cache::folder() {
            let fix = "delete it, and the next build compiles it anew";
            shelves.push(Shelf { folder: folder_in_cache(&cache, &tuning), fix });
        }
        Ok(Self { options, has_model: false, tuning, shelves })
    }

    pub fn with_model(self, has_model: bool) -> Self {
        Self { has_model, ..self }
    }

    /// The template for each target of the options, or else for this machine.
    pub fn wanted(&self) -> Result<Vec<Template>> {
        let mut seen = BTreeSet::new();
        let targets = self.options.target.iter().filter(|target| seen.insert(*target));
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

    /// Makes a template of an executable that cargo has compiled already, for this machine.
    pub fn adopt(&self, executable: &Path) -> Result<Template> {
        let toolchain = toolchain::find(Some(HOST))?;
        self.pack(&Cache::open()?, toolchain, |_| Ok(executable.into()))
    }

    fn kind(&self, target: &str) -> Kind {
        Kind::new(target, self.options.http, self.has_model)
    }

    fn find(&self, target: Option<&str>) -> Result<Option<Template>> {
        let native = [HOST.replace("-linux-gnu", "-linux-musl"), HOST.into()];
        let targets = target.map_or(native.to_vec(), |target| vec![target.into()]);
        for shelf in &self.shelves {
            for target in &targets {
                let kind = self.kind(target);
                let path = shelf.folder.join(kind.file_name());
                if path.is_file() {
                    let template = Template::open(disk::read(&path)?, &MAKER, &kind);
                    return template.map(Some).map_err(|fault| {
                        anyhow!("the template `{}` {fault}; {}", path.display(), shelf.fix)
                    });
                }
            }
        }
        Ok(None)
    }

    fn compile(&self, target: Option<&str>) -> Result<Template> {
        let toolchain = toolchain::find(target)
            .map_err(|cause| anyhow!(self.lacking(target, &cause.to_string())))?;
        let cache = Cache::open()?;
        // Another build may have compiled it while this one waited for the cache.
        if let Some(template) = self.find(Some(&toolchain.target))? {
            return Ok(template);
        }
        let template = self.pack(&cache, toolchain, |cargo| cargo.executable())?;
        let name = template.record.kind.file_name();
        files::write(&folder_in_cache(&cache.root, &self.tuning).join(name), template.file())?;
        Ok(template)
    }

    fn pack(
        &self,
        cache: &Cache,
        toolchain: skillbake::Toolchain,
        executable: impl FnOnce(&Cargo<'_>) -> Result<PathBuf>,
    ) -> Result<Template> {
        let kind = self.kind(&toolchain.target);
        let vendor = vendor::find(self.options, cache)?;
        let cargo = Cargo {
            cache,
            kind: &kind,
            tuning: &self.tuning,
            offline: self.options.offline,
            vendor: vendor.as_deref(),
        };
        let executable = disk::read(&executable(&cargo)?)?;
        let crates = cargo.crates()?;
        Ok(Template::new(
            Record { maker: MAKER.clone(), kind, rustc: toolchain.rustc, crates },
            &executable,
        ))
    }

    /// The words for a template that is not there and cannot be compiled.
    fn lacking(&self, target: Option<&str>, cause: &str) -> String {
        let wanted = self.kind(target.unwrap_or(HOST));
        let entries =
            self.shelves.iter().filter_map(|shelf| shelf.folder.read_dir().ok()).flatten();
        let kinds = entries.filter_map(|entry| Kind::of_file(entry.ok()?.file_name().to_str()?));
        let others: BTreeSet<_> =
            kinds.filter(|kind| *kind == self.kind(&kind.target)).map(|kind| kind.target).collect();
        let mut message = format!(
            "there is no template `{}`, and it cannot be compiled: {cause}\n\
            To build without Rust, unpack a release's templates and pass their folder as --templates.",
            wanted.file_name()
        );
        if !others.is_empty() {
            message += &format!(" There are templates for {}.", Vec::from_iter(others).join(", "));
        }
        message
    }
}

/// Each source and each tuning has a folder of its own, so that none is served another's server.
fn folder_in_cache(cache: &Path, tuning: &Tuning) -> PathBuf {
    let key = Digest::of_json(&(&*MAKER, tuning)).hex();
    cache.join("templates").join(&key[..16])
}
