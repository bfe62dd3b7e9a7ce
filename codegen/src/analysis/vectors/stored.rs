//! The vectors that a model gave in earlier runs, in one file of the cache.
//!
//! The file is a digest of all that follows it, the width of a vector in four bytes, and records of
//! a text's digest and its vector, the last used first. A damaged file counts as empty.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use skillbake_files::digest::Digest;
use skillbake_files::disk;

const DIGEST_LENGTH: usize = size_of::<Digest>();
/// How many vectors of other libraries, and of earlier descriptions, stay beside a run's own.
const MAX_OTHERS: usize = 10_000;

/// Each vector, with the digest of its text.
#[derive(Default)]
pub struct StoredVectors(Vec<(Digest, Vec<i8>)>);

impl StoredVectors {
    pub fn read(path: &Path) -> Self {
        let file = disk::read_if_there(path).ok().flatten().unwrap_or_default();
        Self::parse(&file).unwrap_or_default()
    }

    fn parse(file: &[u8]) -> Option<Self> {
        let (checksum, content) = file.split_first_chunk()?;
        if Digest(*checksum) != Digest::of(content) {
            return None;
        }
        let (width, records) = content.split_first_chunk()?;
        let record = |bytes: &[u8]| {
            let (text, vector) = bytes.split_first_chunk()?;
            Some((Digest(*text), bytemuck::cast_slice(vector).to_vec()))
        };
        let records = records.chunks_exact(DIGEST_LENGTH + u32::from_le_bytes(*width) as usize);
        records.map(record).collect::<Option<_>>().map(Self)
    }

    pub fn by_text(&self) -> HashMap<Digest, &[i8]> {
        self.0.iter().map(|(text, vector)| (*text, vector.as_slice())).collect()
    }

    /// Writes a run's vectors ahead of the others.
    pub fn write(
        &self,
        path: &Path,
        texts: &[Digest],
        vectors: &[Vec<i8>],
    ) -> Result<(), disk::Error> {
        let width = vectors.first().map_or(0, Vec::len);
        let mut content = (width as u32).to_le_bytes().to_vec();
        let own: HashSet<_> = texts.iter().collect();
        let others = self.0.iter().map(|(text, vector)| (text, vector));
        let others = others.filter(|(text, _)| !own.contains(text)).take(MAX_OTHERS);
        for (text, vector) in texts.iter().zip(vectors).chain(others) {
            // A model whose width varies would put every later record out of step.
            if vector.len() == width {
                content.extend(text.0);
                content.extend_from_slice(bytemuck::cast_slice(vector));
            }
        }
        // A vector tells much of its text.
        disk::rewrite(path, &[&Digest::of(&content).0, &*content].concat(), disk::Mode::Private)
    }
}
