//! Computes a lock's digests, and tells whether they follow from its content.

use skillbake_files::digest::Digest;

use super::content::{Entry, Lock, VERSION};
use super::earlier;

const WRITER: &str = env!("CARGO_PKG_VERSION");

impl Lock {
    /// Fills in the versions, the library's digest and the checksum.
    pub fn finish(mut self) -> Self {
        self.version = VERSION;
        self.skillbake = WRITER.into();
        self.digest = self.compute_digest().to_string();
        self.checksum = self.compute_checksum().to_string();
        self
    }

    /// Whether the library's digest is that of its parts.
    pub fn adds_up(&self) -> bool {
        let computed =
            if self.is_earlier_format() { earlier::digest(self) } else { self.compute_digest() };
        computed.to_string() == self.digest
    }

    /// Whether another version of skillbake wrote it, which may have derived less than this one,
    /// and it shows no sign of an edit.
    pub fn is_of_another_version(&self) -> bool {
        self.adds_up()
            && (self.is_earlier_format() || (self.skillbake != WRITER && self.is_whole()))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.is_earlier_format() || self.compute_checksum().to_string() == self.checksum
    }

    fn compute_digest(&self) -> Digest {
        let entries = [&self.skills, &self.agents].map(|entries| {
            Vec::from_iter(entries.iter().map(|(name, entry)| (name, &entry.path, &entry.digest)))
        });
        let mut settings = self.settings();
        // A library without teams keeps its digest.
        if !self.teams.is_empty() {
            settings.insert("teams".into(), serde_json::json!(self.teams));
        }
        Digest::of_json(&(settings, &self.waivers, &self.files, &self.executable, entries))
    }

    fn compute_checksum(&self) -> Digest {
        Digest::of_json(&(&self.skillbake, &self.skills, &self.agents))
    }
}

impl Entry {
    /// Fills in the digest.
    pub fn finish(mut self) -> Self {
        self.digest = Digest::of_json(&(&self.files, &self.executable, &self.stated)).to_string();
        self
    }
}
