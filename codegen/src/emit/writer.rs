//! Appends bytes and records to a blob, identical ones once.

use std::hash::BuildHasher;

use bytemuck::Pod;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use skillbake_catalog::Root;
use skillbake_catalog::blob::{Header, Int, List, Span};
use skillbake_files::digest::Digest;
use skillbake_text::quoted;

pub struct Writer {
    blob: Vec<u8>,
    /// By hash, which decides only what is compared, and so not what is written.
    written: HashMap<u64, Vec<Span>>,
    hasher: RandomState,
}

impl Writer {
    pub fn new() -> Self {
        Self {
            blob: vec![0; size_of::<Header>() + size_of::<Root>()],
            written: HashMap::default(),
            hasher: RandomState::default(),
        }
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> Span {
        let bytes = bytes.as_ref();
        let alike = self.written.entry(self.hasher.hash_one(bytes)).or_default();
        if let Some(span) =
            alike.iter().find(|span| self.blob[span.start.get()..][..span.len.get()] == *bytes)
        {
            return *span;
        }
        let span = Span { start: Int::new(self.blob.len()), len: Int::new(bytes.len()) };
        alike.push(span);
        self.blob.extend_from_slice(bytes);
        span
    }

    /// Writes the texts side by side, although some may stand elsewhere already.
    pub fn joined<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Vec<Span> {
        let mut spans = Vec::new();
        for text in texts {
            spans.push(Span { start: Int::new(self.blob.len()), len: Int::new(text.len()) });
            self.blob.extend_from_slice(text.as_bytes());
        }
        spans
    }

    /// The text as it stands between the quotes of a JSON string.
    pub fn escaped(&mut self, text: &str) -> Span {
        let quoted = quoted(text);
        self.bytes(&quoted[1..quoted.len() - 1])
    }

    pub fn list<T: Pod>(&mut self, records: &[T]) -> List<T> {
        self.bytes(bytemuck::cast_slice::<T, u8>(records)).into()
    }

    /// For records that seldom equal any others, so that looking for them would not pay.
    pub fn unshared_list<T: Pod>(&mut self, records: &[T]) -> List<T> {
        let bytes: &[u8] = bytemuck::cast_slice(records);
        let span = Span { start: Int::new(self.blob.len()), len: Int::new(bytes.len()) };
        self.blob.extend_from_slice(bytes);
        span.into()
    }

    pub fn indexes(&mut self, indexes: &[usize]) -> List<Int> {
        self.list(&indexes.iter().copied().map(Int::new).collect::<Vec<_>>())
    }

    pub fn finish(mut self, root: &Root) -> Draft {
        self.blob[size_of::<Header>()..][..size_of::<Root>()]
            .copy_from_slice(bytemuck::bytes_of(root));
        Draft { records_end: self.blob.len(), blob: self.blob }
    }
}

/// A blob without its header and its manifest, which differ from one target to the next.
pub struct Draft {
    blob: Vec<u8>,
    pub records_end: usize,
}

impl Draft {
    /// The whole blob, with this manifest in place of any earlier one.
    pub fn seal(&mut self, manifest: &impl serde::Serialize) -> &[u8] {
        self.blob.truncate(self.records_end);
        serde_json::to_writer(&mut self.blob, manifest).expect("a manifest has string keys");
        let header = Header {
            magic: Header::magic(),
            len: Int::new(self.blob.len()),
            checksum: Digest::of(&self.blob[size_of::<Header>()..]).0,
            manifest: Span {
                start: Int::new(self.records_end),
                len: Int::new(self.blob.len() - self.records_end),
            },
        };
        self.blob[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        &self.blob
    }
}
