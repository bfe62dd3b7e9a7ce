//! What is known of one version of a library.

use std::collections::HashMap;
use std::sync::Arc;

use skillbake_catalog::evals::Summary;
use skillbake_catalog::lock::Lock;
use skillbake_secrets::Scanner;

use crate::check::mask::Mask;
use crate::library::content::Content;
use crate::library::secret_table::SecretTable;
use crate::library::selection::Selection;
use crate::lock;
use crate::parse::Library;

/// One side of a comparison.
pub struct Snapshot {
    pub(super) lock: Lock,
    /// The files that it has the content of, by digest.
    pub(super) contents: HashMap<String, Arc<Content>>,
    pub(super) secret_table: SecretTable,
    pub(super) evals: Vec<Summary>,
}

impl Snapshot {
    pub fn of(library: &Library) -> Self {
        let contents =
            library.embedded().into_iter().map(|file| (file.digest().to_string(), file.clone()));
        let (lock, secret_table) = (lock::of(library), library.secret_table.clone());
        Self { lock, contents: contents.collect(), secret_table, evals: library.evals() }
    }

    /// The same version, less some entries.
    pub fn without<'n>(mut self, names: impl Iterator<Item = &'n str>) -> Self {
        for name in names {
            self.lock.skills.remove(name);
            self.lock.agents.remove(name);
        }
        Self { lock: self.lock.finish(), ..self }
    }

    pub(super) fn mask(&self) -> Mask<'_> {
        let files = Vec::from_iter(self.contents.values());
        Mask::of_files(Scanner::new(&self.secret_table), &files, &Selection::default())
    }
}
