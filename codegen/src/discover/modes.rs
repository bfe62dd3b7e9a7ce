//! Which files are executable. One commit gives the same answer on every system.

use std::fs::Metadata;

use super::checkout;
use super::checkout::{Checkouts, Kind};
use crate::library::content::Origin;
use crate::library::upstream::Upstream;

/// Who knows the modes of one layer's files.
#[derive(Clone, Copy)]
pub struct Modes<'m> {
    pub checkouts: Option<&'m Checkouts>,
    pub upstream: Option<&'m Upstream>,
}

impl Modes<'_> {
    pub fn is_executable(&self, file: &Origin, about: &Metadata, bytes: &[u8]) -> bool {
        // If a source was added on Windows, git has no execute bits for it. Only its record does.
        let recorded = self.upstream.and_then(|upstream| upstream.is_executable(&file.relative));
        if recorded == Some(true) {
            return true;
        }
        let on_disk = match self.checkouts {
            Some(checkouts) => checkouts.execute_bit(&file.disk, about),
            None => checkout::execute_bit(about),
        };
        let in_index = || Some(self.checkouts?.kind(&file.disk)? == Kind::Executable);
        // Git will record a new file without the bit, and a lock file must still hold then.
        let by_content =
            || bytes.starts_with(b"#!") && !self.checkouts.is_some_and(|it| it.holds(&file.disk));
        on_disk.or_else(in_index).or(recorded).unwrap_or_else(by_content)
    }
}
