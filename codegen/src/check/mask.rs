//! Finds a library's secrets once, and keeps them out of everything that is printed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use skillbake_secrets::{Confidence, FileSecret, Scanner, Site};
use skillbake_text::invisible::Bare;

use crate::library::content::{Content, Place, file_name};
use crate::library::selection::Selection;
use crate::parse::Library;
use crate::parse::entry::Entry;

pub const REDACTED: &str = "[REDACTED]";

/// A shorter piece of a secret tells nothing, and would match ordinary words.
const MIN_PIECE: usize = 6;
/// Each piece is known by this much of it, so that a flood of long findings stays cheap.
const MAX_PIECE: usize = 256;

pub struct Mask<'l> {
    pub secrets: Vec<Secret>,
    scanner: Scanner<'l>,
    /// The values that were found, wherever else they stand without what gave them away.
    values: Option<AhoCorasick>,
    /// The addresses of the files in which the scanner found nothing.
    clean: HashSet<usize>,
    /// By the address of the file.
    hidden: Mutex<HashMap<usize, Ranges>>,
}

type Ranges = Arc<[Range<usize>]>;

pub struct Secret {
    pub place: Place,
    /// Its kind, and the packed file that holds it.
    pub label: String,
    pub is_key_store: bool,
    pub confidence: Confidence,
    pub fingerprint: String,
    value: Vec<u8>,
}

impl<'l> Mask<'l> {
    pub fn of_library(library: &'l Library, selection: &Selection) -> Self {
        let scanner = Scanner::new(&library.secret_table);
        let mut mask = Self::of_files(scanner, &library.files(), selection);
        let in_files = mask.secrets.len();
        let mut known: BTreeSet<_> = mask.secrets.iter().map(|s| s.fingerprint.clone()).collect();
        // Names are served too, and an escape or a folded line can hide a value from the raw scan.
        let in_served = |skill: &Entry| -> Vec<_> {
            let in_names = skill.members().flat_map(|file| {
                let found = scanner.scan_name(&file.path, file.content.bytes()).into_iter();
                found.map(|secret| Secret::in_file(secret, &file.content))
            });
            let in_facts = skill.served_facts().flat_map(|fact| {
                let found = scanner.scan(fact.as_bytes()).into_iter();
                let secret = |found| FileSecret::of(&found, fact.as_bytes(), Site::Name);
                found.map(|found| Secret::new(secret(found), skill.at_top())).collect::<Vec<_>>()
            });
            in_names.chain(in_facts).filter(|s| s.confidence == Confidence::Certain).collect()
        };
        let mut found: Vec<_> = library.entries.par_iter().flat_map_iter(in_served).collect();
        if let Some(file) = &library.setup.config_file {
            for withdrawal in library.setup.config.withdrawn.values() {
                let (reason, span) =
                    (withdrawal.reason.get_ref().as_bytes(), withdrawal.reason.span());
                let secrets = scanner.scan(reason).into_iter();
                let secrets = secrets.map(|secret| FileSecret::of(&secret, reason, Site::Name));
                found.extend(secrets.map(|secret| Secret::new(secret, file.at(span.clone()))));
            }
        }
        mask.secrets.extend(found.into_iter().filter(|s| known.insert(s.fingerprint.clone())));
        mask.index_values(in_files);
        mask
    }

    pub fn of_files(scanner: Scanner<'l>, files: &[&Arc<Content>], selection: &Selection) -> Self {
        let done = AtomicUsize::new(0);
        let scan = |file: &&Arc<Content>| {
            selection.report("scanning", done.fetch_add(1, Relaxed));
            let name = file_name(&file.origin.relative);
            let report = scanner.scan_decoded_file(name, file.bytes(), file.scannable());
            Vec::from_iter(report.secrets.into_iter().map(|secret| Secret::in_file(secret, file)))
        };
        let found: Vec<_> = files.par_iter().map(scan).collect();
        let clean = files.iter().zip(&found).filter(|(_, secrets)| secrets.is_empty());
        let clean = clean.map(|(file, _)| Arc::as_ptr(file).addr()).collect();
        let secrets = found.into_iter().flatten().collect();
        let mut mask = Self { secrets, scanner, values: None, clean, hidden: Mutex::default() };
        mask.index_values(mask.secrets.len());
        mask
    }

    /// The text without its secrets.
    pub fn redact(&self, text: &str) -> String {
        let finding = |range| skillbake_secrets::Finding {
            range,
            format: "",
            label: "",
            confidence: Confidence::Certain,
        };
        skillbake_secrets::redact(
            text,
            &self.ranges(text.as_bytes()).into_iter().map(finding).collect::<Vec<_>>(),
        )
    }

    /// The text without its secrets, and with nothing that a terminal would act on.
    pub fn printable(&self, text: &str) -> String {
        skillbake_text::visible(&self.redact(text))
    }

    /// The ranges of a file that must not be shown: sorted, and apart.
    pub fn hidden(&self, file: &Arc<Content>) -> Ranges {
        let (address, text) = (Arc::as_ptr(file).addr(), file.scannable());
        let find = || {
            if self.clean.contains(&address) {
                self.with_values(Vec::new(), text)
            } else {
                self.ranges(text)
            }
        };
        self.hidden.lock().unwrap().entry(address).or_insert_with(|| find().into()).clone()
    }

    fn ranges(&self, text: &[u8]) -> Vec<Range<usize>> {
        let found = self.scanner.scan(text).into_iter().map(|found| found.range);
        self.with_values(found.collect(), text)
    }

    /// Adds where the values stand that were found elsewhere, and merges what touches.
    fn with_values(&self, mut ranges: Vec<Range<usize>>, text: &[u8]) -> Vec<Range<usize>> {
        if let Some(values) = &self.values {
            ranges.extend(values.find_overlapping_iter(text).map(|found| found.range()));
            if let Some(bare) = Bare::of(text) {
                let split = values.find_overlapping_iter(bare.bytes());
                ranges.extend(split.map(|found| bare.locate(found.range())));
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        ranges
    }

    /// The secrets from `whole` on are broken up in their files, so they are known by fragments.
    fn index_values(&mut self, whole: usize) {
        let fragments = self.secrets[whole..]
            .iter()
            .filter(|secret| !secret.is_key_store)
            .flat_map(|secret| secret.value.windows(MIN_PIECE).take(MAX_PIECE));
        let lines =
            self.secrets.iter().flat_map(|secret| secret.value.split(|byte| *byte == b'\n'));
        let pieces = lines.map(<[u8]>::trim_ascii).filter(|line| !line.starts_with(b"-----"));
        let pieces: BTreeSet<_> = pieces
            .flat_map(|line| line.chunks(MAX_PIECE))
            .filter(|p| p.len() >= MIN_PIECE)
            .chain(fragments)
            .collect();
        // A skill's name is its folder's in lower case, with hyphens for all else.
        let slugged = |piece: &&[u8]| {
            piece
                .iter()
                .map(|b| if b.is_ascii_alphanumeric() { *b } else { b'-' })
                .collect::<Vec<u8>>()
        };
        let forms = pieces.iter().map(|piece| piece.to_vec()).chain(pieces.iter().map(slugged));
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true);
        self.values =
            (!pieces.is_empty()).then(|| builder.build(forms).expect("a library is under 256 MiB"));
    }
}

impl Secret {
    fn in_file(found: FileSecret<'_>, file: &Arc<Content>) -> Self {
        let place = match (&found.member, &found.site) {
            (None, Site::Text { range, .. }) => file.at(range.clone()),
            _ => Place::Path(file.origin.clone()),
        };
        Self::new(found, place)
    }

    fn new(found: FileSecret<'_>, place: Place) -> Self {
        let FileSecret { member, site, label, confidence, fingerprint, value, .. } = found;
        let label = match member {
            Some(member) => format!("{label}, in `{member}`"),
            None => label.to_owned(),
        };
        Self { place, label, is_key_store: site == Site::Whole, confidence, fingerprint, value }
    }
}
