//! Files as they were on the author's disk: for `extract`, and as a tar.gz.

use std::borrow::Cow;
use std::collections::BTreeSet;

use flate2::Compression;
use flate2::write::GzEncoder;
use skillbake_tables::catalog::{Catalog, File};
use skillbake_tables::paths::SKILL_FOLDER;

use crate::view::View;

pub struct Original<'b> {
    pub path: String,
    pub bytes: Cow<'b, [u8]>,
    pub executable: bool,
}

/// The files of a skill and of all that it needs, each skill in a folder of its name.
pub fn with_dependencies(view: View, skill: usize) -> Vec<Original<'static>> {
    let catalog = view.catalog;
    let (mut skills, mut pending) = (BTreeSet::from([skill]), vec![skill]);
    while let Some(next) = pending.pop() {
        let entry = view.entry(next);
        let needed = catalog.indexes(entry.dependencies).chain(catalog.indexes(entry.linked));
        pending.extend(needed.filter(|needed| view.has(*needed) && skills.insert(*needed)));
    }
    let files =
        skills.into_iter().flat_map(|skill| view.files(skill).map(move |file| (skill, file)));
    let originals = files.map(|(skill, file)| Original {
        path: format!("{}/{}", view.name(skill), catalog.str(file.source_path)),
        bytes: portable(catalog, file, false).unwrap_or(catalog.blob.bytes(file.source).into()),
        executable: file.executable.get(),
    });
    originals.collect()
}

/// A file of a plugin's skill with its references redirected, if they need that. Only Claude Code
/// `knows_variables`; for any other reader, a path starts at the skill's folder.
pub fn portable(
    catalog: &Catalog,
    file: &File,
    knows_variables: bool,
) -> Option<Cow<'static, [u8]>> {
    let text = catalog.str(file.portable);
    match text {
        "" => None,
        _ if knows_variables => Some(text.as_bytes().into()),
        _ => Some(text.replace(SKILL_FOLDER, "").into_bytes().into()),
    }
}

/// With no times and no owners, so that the same files give the same bytes.
pub fn tar_gz(files: &[Original<'_>]) -> Vec<u8> {
    let pack = || {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        for file in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(file.bytes.len() as u64);
            header.set_mode(if file.executable { 0o755 } else { 0o644 });
            header.set_mtime(0);
            header.set_uid(0);
            header.set_gid(0);
            archive.append_data(&mut header, &file.path, &*file.bytes)?;
        }
        archive.into_inner()?.finish()
    };
    pack().expect("the paths are relative, and a vector takes any write")
}

/// Whether Windows takes a name for a plain file or folder, and not for a drive, a stream, a
/// device or another spelling. The library may have been written on another system.
pub fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let is_device = match stem.as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => (b'1'..=b'9').contains(digit),
        _ => false,
    };
    !is_device && !name.contains(['<', '>', ':', '"', '|', '?', '*']) && !name.ends_with(['.', ' '])
}
