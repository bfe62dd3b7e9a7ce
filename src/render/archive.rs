//! Files as they were on the author's disk: for `extract`, and as a tar.gz.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use skillbake_catalog::{Catalog, File};
use skillbake_files::paths::SKILL_FOLDER;

use crate::call::reply::Reply;
use crate::call::view::View;

/// The unit of a tar file.
const BLOCK: usize = 512;
/// An archive is packed so many bytes at a time, so that none of it need be held whole.
const PIECE: usize = 32 << 10;

pub struct Original<'b> {
    pub path: String,
    pub bytes: Cow<'b, [u8]>,
    pub executable: bool,
}

/// What the record of a skill's download says.
pub fn as_reply(view: View, skill: usize) -> Reply {
    let included = needed_by(view, skill).into_iter().filter(|other| *other != skill).collect();
    Reply { included, ..Reply::default() }.about(skill, None)
}

/// A skill and all that it needs.
fn needed_by(view: View, skill: usize) -> BTreeSet<usize> {
    let catalog = view.catalog;
    let (mut skills, mut pending) = (BTreeSet::from([skill]), vec![skill]);
    while let Some(next) = pending.pop() {
        let entry = view.entry(next);
        let needed = catalog.indexes(entry.dependencies).chain(catalog.indexes(entry.linked));
        pending.extend(needed.filter(|needed| view.has(*needed) && skills.insert(*needed)));
    }
    skills
}

/// The files of those skills, each skill in a folder of its name.
pub fn with_dependencies(view: View, skill: usize) -> Vec<Original<'static>> {
    let (catalog, skills) = (view.catalog, needed_by(view, skill));
    let files =
        skills.into_iter().flat_map(|skill| view.files(skill).map(move |file| (skill, file)));
    let originals = files.map(|(skill, file)| Original {
        path: format!("{}/{}", view.name(skill), catalog.str(file.original_path)),
        bytes: match portable(catalog, file) {
            Some(text) => text.replace(SKILL_FOLDER, "").into_bytes().into(),
            None => catalog.blob.bytes(file.original).into(),
        },
        executable: file.executable.get(),
    });
    originals.collect()
}

/// A file of a plugin's skill with its references redirected, if they need that.
pub fn portable(catalog: &Catalog, file: &File) -> Option<&'static str> {
    Some(catalog.str(file.portable)).filter(|text| !text.is_empty())
}

/// With no times and no owners, so that the same files give the same bytes.
pub fn tar_gz(files: Vec<Original<'_>>) -> impl Iterator<Item = Vec<u8>> {
    let end = Cow::Borrowed(&[0; 2 * BLOCK][..]);
    let mut parts = files.into_iter().flat_map(tar_entry).chain([end]);
    let (mut part, mut sent) = (Cow::Borrowed(&[][..]), 0);
    let mut packer = Some(GzEncoder::new(Vec::new(), Compression::default()));
    std::iter::from_fn(move || {
        if sent == part.len() {
            let Some(next) = parts.next() else {
                return Some(packer.take()?.finish().expect("a vector takes any write"));
            };
            (part, sent) = (next, 0);
        }
        let (packer, piece) = (packer.as_mut()?, &part[sent..part.len().min(sent + PIECE)]);
        sent += piece.len();
        packer.write_all(piece).expect("a vector takes any write");
        Some(std::mem::take(packer.get_mut()))
    })
}

/// A file's header, its content and its padding.
fn tar_entry(file: Original<'_>) -> [Cow<'_, [u8]>; 3] {
    let mut header = tar::Header::new_gnu();
    header.set_size(file.bytes.len() as u64);
    header.set_mode(if file.executable { 0o755 } else { 0o644 });
    header.set_mtime(0);
    header.set_uid(0);
    header.set_gid(0);
    // Given no content, the builder writes only the header, in several blocks if the path is long.
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_data(&mut header, &file.path, io::empty()).expect("the path is relative");
    let padding = file.bytes.len().next_multiple_of(BLOCK) - file.bytes.len();
    [std::mem::take(builder.get_mut()).into(), file.bytes, vec![0; padding].into()]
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
