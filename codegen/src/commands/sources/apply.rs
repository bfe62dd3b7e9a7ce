//! Checks the library as if some changes were in place, and then puts them there.

use std::fs;

use skillbake_files::disk;
use skillbake_text::decode;

use super::change::Change;
use super::error::Error;
use super::files::temporary_folder;
use super::library::Sources;
use super::{licences, names, store};
use crate::check::Outcome;
use crate::commands::diff::{Diff, Snapshot};
use crate::discover::Trial;
use crate::gate;

impl Sources {
    /// Puts the changes in place, even if the library then fails the gate: a finding can be waived
    /// only once its file is there.
    pub fn apply(&self, changes: &[Change]) -> Result<(Diff, Outcome), Error> {
        let temporary = temporary_folder()?;
        let real = fs::canonicalize(temporary.path()).unwrap_or(temporary.path().into());
        let mut trials = Vec::new();
        for Change { name, conflicts, files, .. } in changes {
            if !conflicts.is_empty() && !self.force {
                return Err(Error::Conflicts(name.clone(), conflicts.clone()));
            }
            store::write(files, &real.join(name))?;
            trials.push(Trial { name: name.clone(), folder: real.join(name) });
        }
        let mut after = gate::check_trials(&self.selection, &trials)?;
        let changed: Vec<_> = changes.iter().map(|change| change.name.as_str()).collect();
        names::refuse_takeover(&self.before, &after.library, &changed)?;
        if let Some(config) = licences::pinned_config(&self.before, &after.library)
            && let Some(file) = &self.before.setup.config_file
        {
            let stored = decode::stored_like(file.bytes(), &config);
            disk::rewrite(&file.origin.disk, &stored, disk::Mode::Plain)?;
            after = gate::check_trials(&self.selection, &trials)?;
        }
        let diff = Diff::between(&Snapshot::of(&self.before), &Snapshot::of(&after.library));
        self.store.put(&Vec::from_iter(changes.iter().map(|it| (it.name.as_str(), &it.files))))?;
        Ok((diff, after))
    }
}
