//! Keeps each run as soon as it has ended.

use std::path::{Path, PathBuf};

use skillbake_catalog::evals::Summary;
use skillbake_files::disk::{self, Mode};
use skillbake_text::decode;

use crate::library::evals::{EvalsFile, FILE, Key, MAX_FILE, Run, Series, Unreadable};

pub struct Store(PathBuf);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

impl Store {
    pub fn of(library: &Path) -> Self {
        Self(library.join(FILE))
    }

    pub fn read(&self) -> Result<EvalsFile, Error> {
        match disk::read_if_there_within(&self.0, MAX_FILE)? {
            Some(bytes) => Ok(EvalsFile::read(&bytes)?),
            None => Ok(EvalsFile::new(Vec::new())),
        }
    }

    /// Makes these the runs of a key.
    pub fn set_runs(&self, key: &Key, runs: &[Run]) -> Result<(), Error> {
        self.edit(|kept| {
            kept.runs.retain(|series| series.key != *key);
            kept.runs.push(Series { key: key.clone(), runs: runs.into() });
        })
    }

    pub fn forget(&self, keys: &[&Key]) -> Result<(), Error> {
        self.edit(|kept| kept.runs.retain(|series| !keys.contains(&&series.key)))
    }

    /// `keys` are those that the result is made of. Of the same skill's and agent's other runs, only
    /// those stay that the next comparison may need: without skills, and of one other version.
    pub fn set_result(&self, result: &Summary, keys: &[&Key]) -> Result<(), Error> {
        let identity = |it: &Summary| (it.skill.clone(), it.client.clone(), it.against.is_some());
        self.edit(|kept| {
            kept.results.retain(|old| identity(old) != identity(result));
            kept.results.push(result.clone());
            kept.results.sort_by_key(identity);

            let is_related =
                |old: &Key| keys.iter().any(|it| it.skill == old.skill && it.agent == old.agent);
            let is_in_use =
                |old: &Key| old.served.is_none() || keys.iter().any(|it| it.served == old.served);
            let last_other =
                kept.runs.iter().rfind(|it| is_related(&it.key) && !is_in_use(&it.key));
            let last_other = last_other.and_then(|series| series.key.served.clone());
            kept.runs.retain(|Series { key, .. }| {
                let has_case = keys.iter().any(|it| it.case == key.case);
                !is_related(key) || (has_case && (is_in_use(key) || key.served == last_other))
            });
        })
    }

    /// Another `eval` may be at work on other skills.
    fn edit(&self, change: impl FnOnce(&mut EvalsFile)) -> Result<(), Error> {
        let _guard = disk::lock(&self.0)?;
        let mut kept = self.read()?;
        change(&mut kept);
        // So two branches' results merge.
        kept.runs.sort_by(|a, b| a.key.skill.cmp(&b.key.skill));
        let old = disk::read_if_there_within(&self.0, MAX_FILE)?.unwrap_or_default();
        Ok(disk::rewrite(&self.0, &decode::stored_like(&old, &kept.to_text()), Mode::Plain)?)
    }
}
