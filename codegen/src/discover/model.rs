//! Finds the model that `[search]` names, in a folder or in the user's Hugging Face cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use serde_spanned::Spanned;
use skillbake_files::digest::Digest;
use skillbake_text::{shell_word, size};

use super::Flaw;
use super::reader::{self, MAX_ENTRY};
use crate::config::Invalid;
use crate::library::content::{Content, Origin};
use crate::library::licence;
use crate::syntax::frontmatter::Frontmatter;

/// The Hugging Face account that is meant when a model's name has no owner. It publishes the common
/// sentence models as ONNX.
const USUAL_OWNER: &str = "Xenova";
/// Where models keep their weights, in the order in which they are tried.
const WEIGHTS: [&str; 5] = [
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
];
const TOKENISER: &str = "tokenizer.json";
const MAX_TOKENISER: u64 = 32 << 20;
const CARD: &str = "README.md";

/// A sentence-embedding model. Each file's `relative` path is the one in the model's folder.
pub struct Model {
    /// Without its owner, or the name of its folder.
    pub name: String,
    pub weights: Arc<Content>,
    pub tokeniser: Arc<Content>,
    /// Its card and its licence file, which must go with it.
    pub notices: Vec<Arc<Content>>,
}

impl Model {
    /// The most bytes that one of its files may have.
    pub const MAX_FILE: u64 = 128 << 20;

    /// `root` is the folder of the config. A library that `is_confined` has no cache.
    pub(super) fn find(
        root: &Origin,
        written: &Spanned<String>,
        is_confined: bool,
    ) -> Result<Self, Invalid> {
        let path = written.get_ref().trim().replace('\\', "/");
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        if !is_hub_word(name) {
            let help = "name a model, such as `all-MiniLM-L6-v2`, or a folder whose name has only letters, digits, `-`, `_` and `.`";
            return Err(Invalid::at(written, format!("`{written}` cannot be a model"), help));
        }
        let beside = match (path.strip_prefix("~/"), env::home_dir()) {
            (Some(inside), Some(home)) if !is_confined => home.join(inside),
            _ => root.disk.join(&path),
        };
        let on_hub = if is_confined || beside.is_dir() { None } else { hub_name(&path) };
        let folder = match &on_hub {
            Some(on_hub) => snapshot(on_hub),
            None => fs::canonicalize(beside).ok(),
        };
        let missing = |what: &str| {
            let place = if on_hub.is_some() { "the Hugging Face cache" } else { "its folder" };
            let message = format!("the model `{written}` is not there: {place} has {what}");
            Invalid::at(written, message, how_to_get(on_hub.as_deref(), &path, name))
        };
        let Some(disk) = folder else { return Err(missing("nothing of it")) };
        let folder = Origin { layer: 0, relative: String::new(), shown: path.clone(), disk };
        let first_of = |paths: &[&str], limit| {
            let file = paths.iter().map(|path| folder.join(path)).find(|file| file.disk.is_file());
            file.map(|file| read(&file, limit, written)).transpose()
        };
        Ok(Self {
            name: name.into(),
            weights: first_of(&WEIGHTS, Self::MAX_FILE)?
                .ok_or_else(|| missing("no ONNX weights of it"))?,
            tokeniser: first_of(&[TOKENISER], MAX_TOKENISER)?
                .ok_or_else(|| missing("no `tokenizer.json`"))?,
            notices: first_of(&[CARD], MAX_ENTRY)?
                .into_iter()
                .chain(first_of(&licence::FILE_NAMES, MAX_ENTRY)?)
                .collect(),
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<Content>> {
        [&self.weights, &self.tokeniser].into_iter().chain(&self.notices)
    }

    /// Of its weights and its tokeniser.
    pub fn digest(&self) -> Digest {
        Digest::of([self.weights.digest().0, self.tokeniser.digest().0].as_flattened())
    }

    /// What its card states, or else what its licence file is.
    pub fn licence(&self) -> Option<String> {
        self.notices.iter().find_map(|file| {
            let text = file.text()?;
            if file.origin.relative == CARD {
                let stated = Frontmatter::parse(text).ok()?.top_text(text, "license")?;
                return Some(licence::spelled(&stated).into());
            }
            licence::identify(text).map(str::to_owned)
        })
    }
}

fn read(file: &Origin, limit: u64, written: &Spanned<String>) -> Result<Arc<Content>, Invalid> {
    reader::read(file, limit).map_err(|flaw| match flaw {
        Flaw::Unreadable(cause) => {
            let message = format!("cannot read `{}`: {cause}", file.shown);
            Invalid::at(written, message, "download the model again")
        }
        _ => {
            let message = format!("`{}` is over {}", file.shown, size(limit as usize));
            Invalid::at(written, message, "take a smaller model, or its 8-bit form")
        }
    })
}

fn is_hub_word(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    word.starts_with(|c: char| c.is_ascii_alphanumeric()) && word.chars().all(is_allowed)
}

/// `OWNER/NAME`, if the text could be a model's name.
fn hub_name(text: &str) -> Option<String> {
    let (owner, name) = text.split_once('/').unwrap_or((USUAL_OWNER, text));
    if is_hub_word(owner) && is_hub_word(name) { Some(format!("{owner}/{name}")) } else { None }
}

/// The folder of the revision that was last downloaded from the main branch.
fn snapshot(on_hub: &str) -> Option<PathBuf> {
    let model = cache()?.join(format!("models--{}", on_hub.replace('/', "--")));
    let revision = fs::read_to_string(model.join("refs/main")).ok()?;
    Some(model.join("snapshots").join(revision.trim()))
}

/// Where `huggingface_hub` keeps it, on every system.
fn cache() -> Option<PathBuf> {
    let below = |variable: &str, path: &str| {
        let folder = env::var_os(variable).filter(|folder| !folder.is_empty())?;
        Some(Path::new(&folder).join(path))
    };
    below("HF_HUB_CACHE", "")
        .or_else(|| below("HUGGINGFACE_HUB_CACHE", ""))
        .or_else(|| below("HF_HOME", "hub"))
        .or_else(|| below("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(env::home_dir()?.join(".cache/huggingface/hub")))
}

fn how_to_get(on_hub: Option<&str>, path: &str, name: &str) -> String {
    let files = format!("{} {TOKENISER} {CARD}", WEIGHTS[0]);
    let tool = "`pip install huggingface_hub` brings `hf`";
    match on_hub {
        // The repositories of sentence-transformers have no `onnx/model_quantized.onnx`.
        Some(on_hub) if on_hub.starts_with("sentence-transformers/") => format!(
            "write `model = \"{USUAL_OWNER}/{name}\"`, which is its ONNX form, and run `hf download {USUAL_OWNER}/{name} {files}`; {tool}"
        ),
        Some(on_hub) => format!(
            "run `hf download {on_hub} {files}`; {tool}. A folder's path starts at the folder of skillbake.toml"
        ),
        None => format!(
            "in the folder of skillbake.toml, run `hf download {USUAL_OWNER}/all-MiniLM-L6-v2 {files} --local-dir {}`; {tool}",
            shell_word(path)
        ),
    }
}
