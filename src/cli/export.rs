//! `export`: the library's own files as a share bundle.

use std::path::Path;

use anyhow::{Result, bail};
use base64::Engine;
use skillbake_catalog::bundle;
use skillbake_exit::ExitStatus;
use skillbake_files::disk::{self, Mode};

use super::copies;
use super::output::{note, print_bytes};
use crate::audit::Recorder;
use crate::audit::tool::EXPORT;
use crate::call::reply::Reply;
use crate::call::view::View;
use crate::render::archive::{self, Original};

const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

pub fn export(
    view: View,
    output: Option<&Path>,
    as_code: bool,
    force: bool,
    recorder: &Recorder,
) -> Result<ExitStatus> {
    if !view.is_whole() {
        bail!("a bundle holds the whole library; leave --agent and --team out");
    }
    let catalog = view.catalog;
    let manifest = format!(
        "{{\"bundle\":{},\"manifest\":{}}}\n",
        bundle::VERSION,
        catalog.str(catalog.blob.header().manifest)
    );
    let mut files = vec![Original {
        path: bundle::MANIFEST.into(),
        bytes: manifest.as_bytes().into(),
        executable: false,
    }];
    files.extend(catalog.blob.list(catalog.root().bundle).iter().map(|file| Original {
        path: format!("{}{}", bundle::LIBRARY, catalog.str(file.path)),
        bytes: catalog.blob.bytes(file.bytes).into(),
        executable: file.executable.get(),
    }));
    let mut packed = Vec::from_iter(archive::tar_gz(files)).concat();
    if as_code {
        packed = format!(
            "{}{}\n",
            bundle::CODE_PREFIX,
            base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed)
        )
        .into();
    }
    let is_file = |path: &&Path| !STANDARD_OUTPUT.iter().any(|name| *path == Path::new(name));
    let record = |folder| copies::record(recorder, view, EXPORT, [Reply::default()], folder);
    let Some(path) = output.filter(is_file) else {
        record(None)?;
        print_bytes(&packed)?;
        return Ok(ExitStatus::Success);
    };
    if !force && disk::read_if_there(path)?.is_some_and(|old| !old.is_empty() && old != packed) {
        bail!("`{}` exists; name another file, or pass --force to overwrite it", path.display());
    }
    record(Some(disk::folder_of(path)))?;
    disk::rewrite(path, &packed, Mode::Plain)?;
    note(&format!("wrote {}, which `skillbake import` unpacks", path.display()));
    Ok(ExitStatus::Success)
}
