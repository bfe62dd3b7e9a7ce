//! `export`: the library's sources as a share bundle.

use std::path::Path;

use base64::Engine;
use skillbake_tables::bundle;

use super::{Verdict, note, print};
use crate::disk::{self, Mode};
use crate::render::archive::{self, Original};
use crate::route::View;

pub fn export(view: View, output: Option<&Path>, as_code: bool, force: bool) -> Verdict {
    if view.agent.is_some() {
        return Err("a bundle holds the whole library; leave --agent out".into());
    }
    let catalog = view.catalog;
    let manifest = format!(
        "{{\"bundle\":{},\"manifest\":{}}}\n",
        bundle::VERSION,
        catalog.str(catalog.blob.header().manifest)
    );
    let mut files = vec![Original {
        path: bundle::MANIFEST.into(),
        bytes: manifest.as_bytes(),
        executable: false,
    }];
    files.extend(catalog.blob.list(catalog.root().sources).iter().map(|file| Original {
        path: format!("{}{}", bundle::LIBRARY, catalog.str(file.path)),
        bytes: catalog.blob.bytes(file.bytes),
        executable: file.executable.get(),
    }));
    let mut packed = archive::tar_gz(&files);
    if as_code {
        packed = format!(
            "{}{}\n",
            bundle::CODE_PREFIX,
            base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed)
        )
        .into();
    }
    let Some(path) = output else { return print(&String::from_utf8_lossy(&packed)) };
    if !force && disk::read(path)?.is_some_and(|old| old != packed) {
        return Err(format!(
            "`{}` exists; name another file, or pass --force to overwrite it",
            path.display()
        ));
    }
    disk::replace(path, &packed, Mode::Plain)?;
    note(&format!("wrote {}, which `skillbake import` unpacks", path.display()));
    Ok(true)
}
