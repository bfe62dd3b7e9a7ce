//! Opens zip, gzip and tar files in memory, within limits.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::name::file_name;
use super::office::Document;
use super::unread::Unread;
use super::{office, opaque};

/// What one file may unpack to, with all that is nested in it.
const MAX_UNPACKED: usize = 64 << 20;
/// A small file may unpack to less, so that many small bombs cost no more than one large one.
const MAX_RATIO: usize = 200;
const ALWAYS_ALLOWED: usize = 1 << 20;
const MAX_MEMBERS: usize = 10_000;
const MAX_DEPTH: usize = 4;
/// A longer path is known by its end, since each finding holds a copy.
const MAX_PATH: usize = 1024;

/// Something that an archive holds.
pub(super) enum Part<'p> {
    File(&'p [u8]),
    /// What a reader sees of an XML part of an Office file.
    Document(&'p Document),
}

/// Visits all that is packed in a file, with its path. Returns the first reason to miss any of it.
pub(super) fn walk(
    path: &str,
    bytes: &[u8],
    visit: &mut dyn FnMut(&str, Part<'_>),
) -> Option<Unread> {
    let bytes_left = bytes.len().saturating_mul(MAX_RATIO).clamp(ALWAYS_ALLOWED, MAX_UNPACKED);
    let mut walk = Walk { visit, bytes_left, members_left: MAX_MEMBERS, unread: None };
    walk.open(Inside { name: file_name(path), prefix: "", depth: 0 }, bytes);
    walk.unread
}

struct Walk<'v> {
    visit: &'v mut dyn FnMut(&str, Part<'_>),
    bytes_left: usize,
    members_left: usize,
    unread: Option<Unread>,
}

/// The archive that is being read.
#[derive(Clone, Copy)]
struct Inside<'a> {
    name: &'a str,
    /// What its members' paths start with.
    prefix: &'a str,
    depth: usize,
}

impl Walk<'_> {
    fn open(&mut self, inside: Inside<'_>, bytes: &[u8]) {
        let read = match bytes {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::zip,
            [0x1f, 0x8b, ..] => Self::gzip,
            _ if is_tar(bytes) => Self::tar,
            _ if opaque::is_opaque(inside.name, bytes) => return self.miss(Unread::Opaque),
            _ => return,
        };
        if inside.depth == MAX_DEPTH {
            self.miss(Unread::OverLimit);
        } else if let Err(reason) = read(self, inside, bytes) {
            self.miss(reason);
        }
    }

    fn zip(&mut self, inside: Inside<'_>, bytes: &[u8]) -> Result<(), Unread> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Unread::Damaged)?;
        // A workbook's sheets refer to its strings, so those are read first.
        let strings = archive.index_for_name(office::SHARED_STRINGS);
        let others = (0..archive.len()).filter(|index| Some(*index) != strings);
        let mut reader = office::Reader::default();
        for index in strings.into_iter().chain(others) {
            self.count_member()?;
            let name = archive.name_for_index(index).unwrap_or_default().to_owned();
            let content = match archive.by_index(index) {
                Ok(file) if file.size() > self.bytes_left as u64 => Err(Unread::OverLimit),
                Ok(file) => self.inflate(file),
                Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                    Err(Unread::Encrypted)
                }
                Err(ZipError::UnsupportedArchive(_)) => Err(Unread::Opaque),
                Err(_) => Err(Unread::Damaged),
            };
            // The name of a member that cannot be read is still judged.
            let content = content.inspect_err(|reason| self.miss(*reason)).unwrap_or_default();
            if office::is_document(&name) {
                match reader.read(&name, &content, &mut self.bytes_left) {
                    Ok(document) => (self.visit)(&inside.path_of(&name), Part::Document(&document)),
                    Err(reason) => self.miss(reason),
                }
            }
            self.member(inside, &name, &content);
        }
        Ok(())
    }

    fn gzip(&mut self, inside: Inside<'_>, bytes: &[u8]) -> Result<(), Unread> {
        let content = self.inflate(MultiGzDecoder::new(bytes))?;
        if is_tar(&content) {
            return self.tar(inside, &content);
        }
        let name = inside.name.rsplit_once('.').map_or(inside.name, |(stem, _)| stem);
        self.member(inside, name, &content);
        Ok(())
    }

    fn tar(&mut self, inside: Inside<'_>, bytes: &[u8]) -> Result<(), Unread> {
        let mut archive = tar::Archive::new(Cursor::new(bytes));
        for entry in archive.entries_with_seek().map_err(|_| Unread::Damaged)? {
            self.count_member()?;
            let entry = entry.map_err(|_| Unread::Damaged)?;
            if entry.header().entry_type().is_gnu_sparse() {
                self.miss(Unread::Opaque);
                continue;
            }
            let rest = bytes.get(entry.raw_file_position() as usize..).unwrap_or_default();
            let content = rest.get(..entry.size() as usize).unwrap_or(rest);
            self.member(inside, &String::from_utf8_lossy(&entry.path_bytes()), content);
        }
        Ok(())
    }

    fn member(&mut self, inside: Inside<'_>, name: &str, bytes: &[u8]) {
        let path = inside.path_of(name);
        let prefix = format!("{path}!");
        let nested = Inside { name: file_name(&path), prefix: &prefix, depth: inside.depth + 1 };
        self.open(nested, bytes);
        (self.visit)(&path, Part::File(bytes));
    }

    /// Of a damaged stream, what comes before the damage.
    fn inflate(&mut self, stream: impl Read) -> Result<Vec<u8>, Unread> {
        let mut content = Vec::new();
        if stream.take(self.bytes_left as u64 + 1).read_to_end(&mut content).is_err() {
            self.miss(Unread::Damaged);
        }
        let fits = content.len() <= self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(content.len());
        if fits { Ok(content) } else { Err(Unread::OverLimit) }
    }

    fn count_member(&mut self) -> Result<(), Unread> {
        self.members_left = self.members_left.checked_sub(1).ok_or(Unread::OverLimit)?;
        Ok(())
    }

    fn miss(&mut self, reason: Unread) {
        self.unread.get_or_insert(reason);
    }
}

impl Inside<'_> {
    fn path_of(self, name: &str) -> String {
        let end = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_PATH))..];
        format!("{}{end}", self.prefix)
    }
}

fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..265), Some(b"ustar\x0000" | b"ustar  \0"))
}
