//! A source's files, in memory and on their way.

use std::collections::BTreeMap;

use skillbake_files::{disk, scratch};

/// A source's files, by path.
pub type Files = BTreeMap<String, File>;

#[derive(Clone, PartialEq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

pub fn temporary_folder() -> Result<scratch::Folder, disk::Error> {
    let parent = std::env::temp_dir();
    scratch::Folder::new(&parent).map_err(|error| disk::Error::new("write in", &parent, error))
}
