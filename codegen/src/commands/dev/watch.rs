//! Notices that a library's files have changed. It looks again and again, which works alike on
//! every system, and on the shared and mounted folders that send no events.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use skillbake_files::caches;
use walkdir::WalkDir;

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// A pause is this many times as long as a look took, so a large library costs no whole core.
const PAUSE_FACTOR: u32 = 10;

pub struct Watch {
    roots: BTreeSet<PathBuf>,
    seen: u64,
}

impl Watch {
    pub fn new(paths: &[PathBuf]) -> Self {
        let mut watch = Self { roots: BTreeSet::new(), seen: 0 };
        watch.add(paths);
        watch.seen = watch.look();
        watch
    }

    /// A path that is new counts as changed, since it may have been edited after it was read.
    pub fn add(&mut self, paths: &[PathBuf]) {
        for path in paths.iter().filter_map(|path| std::path::absolute(path).ok()) {
            let is_watched = path.ancestors().any(|folder| self.roots.contains(folder));
            if !is_watched || path.components().any(|part| part.as_os_str() == "..") {
                self.roots.insert(path);
            }
        }
    }

    pub fn wait_for_change(&mut self) {
        loop {
            let (started, now) = (Instant::now(), self.look());
            if std::mem::replace(&mut self.seen, now) != now {
                return;
            }
            std::thread::sleep(SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR));
        }
    }

    fn look(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for root in &self.roots {
            let walk = WalkDir::new(root).follow_links(true).into_iter();
            let entries = walk.filter_entry(|entry| {
                entry.depth() == 0 || !caches::is_cache(entry.path(), entry.file_type().is_dir())
            });
            for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
                let Ok(about) = entry.metadata() else { continue };
                (entry.path(), about.len(), about.modified().ok()).hash(&mut hasher);
                #[cfg(unix)]
                std::os::unix::fs::MetadataExt::mode(&about).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
