//! Turns the options that name a library into what the gate reads.

use std::path::PathBuf;

use super::args::{Gate, Library};
use super::terminal;
use crate::library::selection::Selection;

impl Library {
    /// The library that the first folder is only a part of, if it has no config of its own.
    pub fn enclosing(&self) -> Option<PathBuf> {
        let first = std::fs::canonicalize(self.dirs.first()?).ok()?;
        let root = first.ancestors().find(|folder| folder.join("skillbake.toml").exists())?;
        (root != first).then(|| root.to_owned())
    }

    pub fn selection(&self) -> Selection {
        if let Some(root) = self.enclosing() {
            terminal::note(&format!(
                "note: the config in `{}` does not apply, since it is above the folder that you named",
                root.display()
            ));
        }
        Selection {
            dirs: self.dirs.clone(),
            profile: self.profile,
            exclude: self.exclude.clone(),
            progress: Some(terminal::progress),
            ..Selection::default()
        }
    }
}

impl Gate {
    pub fn selection(&self) -> Selection {
        Selection {
            deny_warnings: self.deny_warnings,
            locked: self.locked,
            ..self.library.selection()
        }
    }
}
