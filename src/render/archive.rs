//! Files as they were on the author's disk: for `extract`, and as a tar.gz.

use std::collections::BTreeSet;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::view::View;

pub struct Original<'b> {
    pub path: String,
    pub bytes: &'b [u8],
    pub executable: bool,
}

/// The files of a skill and of all that it needs, each skill in a folder of its name.
pub fn with_dependencies(view: View, skill: usize) -> Vec<Original<'static>> {
    let catalog = view.catalog;
    let (mut skills, mut pending) = (BTreeSet::from([skill]), vec![skill]);
    while let Some(next) = pending.pop() {
        pending.extend(
            catalog.indexes(view.entry(next).dependencies).filter(|needed| skills.insert(*needed)),
        );
    }
    let files =
        skills.into_iter().flat_map(|skill| view.files(skill).map(move |file| (skill, file)));
    let originals = files.map(|(skill, file)| Original {
        path: format!("{}/{}", view.name(skill), catalog.str(file.source_path)),
        bytes: catalog.blob.bytes(file.source),
        executable: file.executable.get(),
    });
    originals.collect()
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
            archive.append_data(&mut header, &file.path, file.bytes)?;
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
