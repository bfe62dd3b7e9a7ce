//! Judges a whole file: its name, its text, its columns and the files packed in it.
//!
//! The gate, `scan` and the git hook all ask here, so that they give one verdict on one file.

mod name;
mod opaque;
mod unread;

mod columns;
mod key_store;
mod office;

mod archive;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use archive::Part;
pub use key_store::key_store;
use skillbake_files::digest::Digest;
use skillbake_text::invisible::Bare;
use skillbake_text::{binary, decode};
pub use unread::Unread;

use crate::cursor::Cursor;
use crate::finding::{Confidence, Finding};
use crate::scanner::{Scanner, overlay};

/// What a file holds.
pub struct FileReport<'t> {
    /// Its secrets.
    pub secrets: Vec<FileSecret<'t>>,
    /// Why it may hold more, if it was not read in full.
    pub unread: Option<Unread>,
}

/// A secret of a file. It has no `Debug`, since it holds the value.
pub struct FileSecret<'t> {
    /// The packed file that holds it, with `!` between the paths of nested archives.
    pub member: Option<String>,
    /// Where it is in the file, or in the member.
    pub site: Site,
    /// The format's id.
    pub format: &'t str,
    /// The format's name for people.
    pub label: &'t str,
    /// How sure the scanner is.
    pub confidence: Confidence,
    /// What a waiver knows it by.
    pub fingerprint: String,
    /// What must be kept out of all output.
    pub value: Vec<u8>,
}

/// Where in a file a secret is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// The file is a key store.
    Whole,
    /// In its name.
    Name,
    /// In its text.
    Text {
        /// The bytes of the text.
        range: Range<usize>,
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: usize,
    },
}

/// Why a file cannot be read in full, if it cannot.
pub fn unread(path: &str, bytes: &[u8]) -> Option<Unread> {
    archive::walk(path, bytes, &mut |_, _| {})
}

impl<'t> Scanner<'t> {
    /// Every secret of the file at `path`, whose folders are parted by `/`.
    pub fn scan_file(&self, path: &str, bytes: &[u8]) -> FileReport<'t> {
        self.scan_decoded_file(path, bytes, &text_of(path, bytes))
    }

    /// [`scan_file`](Self::scan_file), for a caller that has decoded the bytes already.
    pub fn scan_decoded_file(&self, path: &str, bytes: &[u8], text: &[u8]) -> FileReport<'t> {
        let mut packed = Vec::new();
        let unread = archive::walk(path, bytes, &mut |member, part| {
            let found = match part {
                Part::File(bytes) => self.in_file(member, bytes, &text_of(member, bytes)),
                Part::Document(document) => self.in_text(&document.text, &document.tables),
            };
            let in_member = |secret| FileSecret { member: Some(member.to_owned()), ..secret };
            packed.extend(found.into_iter().map(in_member));
        });
        // One value shows in a document's text, in its XML and in an archive that only stores it.
        let mut seen = HashSet::new();
        packed.retain(|secret| seen.insert(secret.identity()));
        let mut secrets = self.in_file(path, bytes, text);
        secrets.retain(|secret| !seen.contains(&secret.identity()));
        secrets.append(&mut packed);
        FileReport { secrets, unread }
    }

    /// What follows from the file's being at `path`: a key store, or a token in the path.
    pub fn scan_name(&self, path: &str, bytes: &[u8]) -> Vec<FileSecret<'t>> {
        let store = key_store(path, bytes).map(|kind| FileSecret::of_store(kind, bytes));
        let in_name = self.scan(path.as_bytes()).into_iter();
        let in_name = in_name
            .filter(|found| found.confidence == Confidence::Certain)
            .map(|found| FileSecret::of(&found, path.as_bytes(), Site::Name));
        store.into_iter().chain(in_name).collect()
    }

    fn in_file(&self, path: &str, bytes: &[u8], text: &[u8]) -> Vec<FileSecret<'t>> {
        let table = columns::is_table(path, text).then_some(0..text.len());
        let mut secrets = self.scan_name(path, bytes);
        secrets.extend(self.in_text(text, table.as_slice()));
        secrets
    }

    fn in_text(&self, text: &[u8], tables: &[Range<usize>]) -> Vec<FileSecret<'t>> {
        let mut findings = self.scan(text);
        let in_columns = tables.iter().flat_map(|table| columns::find(text, table.clone()));
        overlay(&mut findings, in_columns.collect());
        let mut cursor = Cursor::new(text);
        let secret = |found: &Finding<'t>| {
            let (line, column) = cursor.advance_to(found.range.start);
            FileSecret::of(found, text, Site::Text { range: found.range.clone(), line, column })
        };
        findings.iter().map(secret).collect()
    }
}

impl<'t> FileSecret<'t> {
    /// The secret that was found in `text`.
    pub fn of(found: &Finding<'t>, text: &[u8], site: Site) -> Self {
        let Finding { format, label, confidence, .. } = *found;
        let written = &text[found.range.clone()];
        let value = Bare::of(written).as_ref().map_or(written, Bare::bytes).to_vec();
        let fingerprint = fingerprint(&[format.as_bytes(), b":", &value].concat());
        Self { member: None, site, format, label, confidence, fingerprint, value }
    }

    fn of_store(kind: &'static str, bytes: &[u8]) -> Self {
        Self {
            member: None,
            site: Site::Whole,
            format: "key-store",
            label: kind,
            confidence: Confidence::Certain,
            fingerprint: fingerprint(bytes),
            // Only text is ever shown.
            value: str::from_utf8(bytes).unwrap_or_default().into(),
        }
    }

    fn identity(&self) -> (String, Confidence) {
        (self.fingerprint.clone(), self.confidence)
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    Digest::of(bytes).hex()[..16].to_owned()
}

/// The text with LF line endings, or the bytes of a binary file.
fn text_of<'b>(path: &str, bytes: &'b [u8]) -> Cow<'b, [u8]> {
    if binary::is_binary(path, bytes) {
        return bytes.into();
    }
    match decode::decode(bytes).text {
        Cow::Borrowed(text) if !text.contains('\r') => text.as_bytes().into(),
        text => decode::unify_newlines(&text).into_bytes().into(),
    }
}
