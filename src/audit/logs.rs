//! Reads all the logs that a command names: folders, and the files of a collector.

use std::path::Path;

use super::gathered::Gathered;
use super::verify::{Error, Expected, Verified, verify};

/// Passes each record to `visit` once, and returns what it found of each chain.
pub fn read(
    paths: &[&Path],
    expected: &Expected<'_>,
    mut visit: impl FnMut(&[u8]),
) -> Result<Vec<Verified>, Error> {
    let (files, folders): (Vec<&Path>, Vec<&Path>) = paths.iter().partition(|path| path.is_file());
    let mut gathered = Gathered::default();
    for file in &files {
        gathered.read(file, &mut visit)?;
    }
    let mut chains = Vec::new();
    for folder in folders {
        chains.push(verify(folder, expected, |line| {
            if !gathered.has(line) {
                visit(line);
            }
        })?);
    }
    if !files.is_empty() {
        chains.extend(gathered.chains(expected));
    }
    Ok(chains)
}
