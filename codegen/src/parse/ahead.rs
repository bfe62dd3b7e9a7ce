//! Parses entry files on a spare core while the walk, which has one thread, is still finding them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};

use super::Failure;
use super::document::Document;
use crate::source::Source;

type Parsed = Result<Document, Failure>;

/// The documents that were parsed before they were asked for, by the address of their source.
/// Holding the source keeps that address its own.
#[derive(Default)]
pub struct Ahead(Mutex<HashMap<usize, (Arc<Source>, Parsed)>>);

impl Ahead {
    /// Runs `walk`, which is to name each entry file that it reads.
    pub fn during<T>(&self, walk: impl FnOnce(&dyn Fn(&Arc<Source>)) -> T) -> T {
        let (sender, files) = mpsc::channel::<Arc<Source>>();
        let walked = &AtomicBool::new(false);
        let walk = move || {
            let result = walk(&move |file| drop(sender.send(file.clone())));
            walked.store(true, Relaxed);
            result
        };
        // What is left when the walk ends is shared out among all cores.
        let parse_early = move || {
            for file in files.iter().take_while(|_| !walked.load(Relaxed)) {
                let parsed = parse(&file);
                self.0.lock().unwrap().insert(Arc::as_ptr(&file).addr(), (file, parsed));
            }
        };
        crate::parallel::join(walk, parse_early).0
    }

    pub fn document(&self, file: &Arc<Source>) -> Parsed {
        let early = self.0.lock().unwrap().remove(&Arc::as_ptr(file).addr());
        early.map_or_else(|| parse(file), |(_, parsed)| parsed)
    }
}

fn parse(file: &Source) -> Parsed {
    file.text().ok_or(Failure::NotText).and_then(Document::parse)
}
