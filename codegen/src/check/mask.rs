//! Finds a library's secrets once, and keeps them out of everything that is printed.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use skillbake_tables::digest::Digest;
use skillbake_tables::invisible::Bare;
use skillbake_tables::secrets::{self, Confidence, Scanner};
use skillbake_tables::text;

use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::selection::Selection;
use crate::source::{Place, Source};

pub const REDACTED: &str = "[REDACTED]";

/// A shorter piece of a secret tells nothing, and would match ordinary words.
const MIN_PIECE: usize = 6;
/// Each piece is known by this much of it, so that a flood of long findings stays cheap.
const MAX_PIECE: usize = 256;

pub struct Mask<'l> {
    pub secrets: Vec<Secret<'l>>,
    scanner: Scanner<'l>,
    /// The values that were found, wherever else they stand without what gave them away.
    values: Option<AhoCorasick>,
    /// By the address of the file.
    hidden: Mutex<HashMap<usize, Ranges>>,
}

type Ranges = Arc<[Range<usize>]>;

pub struct Secret<'l> {
    pub place: Place,
    pub label: &'l str,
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
                find(scanner, file.path.as_bytes(), |_| Place::Path(file.source.origin.clone()))
            });
            let facts = skill.served_facts();
            let in_facts =
                facts.flat_map(|fact| find(scanner, fact.as_bytes(), |_| skill.at_top()));
            in_names.chain(in_facts).filter(|s| s.confidence == Confidence::Certain).collect()
        };
        let found: Vec<_> = library.entries.par_iter().flat_map_iter(in_served).collect();
        mask.secrets.extend(found.into_iter().filter(|s| known.insert(s.fingerprint.clone())));
        mask.index_values(in_files);
        mask
    }

    pub fn of_files(scanner: Scanner<'l>, files: &[&Arc<Source>], selection: &Selection) -> Self {
        let done = AtomicUsize::new(0);
        let scan = |file: &&Arc<Source>| {
            selection.report("scanning", done.fetch_add(1, Relaxed));
            find(scanner, file.scannable(), |range| file.at(range))
        };
        let secrets = files.par_iter().flat_map_iter(scan).collect();
        let mut mask = Self { secrets, scanner, values: None, hidden: Mutex::default() };
        mask.index_values(mask.secrets.len());
        mask
    }

    /// The text without its secrets.
    pub fn redact(&self, text: &str) -> String {
        let finding = |range| secrets::Finding {
            range,
            format: "",
            label: "",
            confidence: Confidence::Certain,
        };
        secrets::redact(
            text,
            &self.ranges(text.as_bytes()).into_iter().map(finding).collect::<Vec<_>>(),
        )
    }

    /// The text without its secrets, and with nothing that a terminal would act on.
    pub fn printable(&self, text: &str) -> String {
        text::visible(&self.redact(text))
    }

    /// The ranges of a file that must not be shown: sorted, and apart.
    pub fn hidden(&self, file: &Arc<Source>) -> Ranges {
        let mut known = self.hidden.lock().unwrap();
        known
            .entry(Arc::as_ptr(file).addr())
            .or_insert_with(|| self.ranges(file.scannable()).into())
            .clone()
    }

    fn ranges(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> =
            self.scanner.scan(text).into_iter().map(|found| found.range).collect();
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

fn find<'l>(
    scanner: Scanner<'l>,
    text: &[u8],
    place: impl Fn(Range<usize>) -> Place,
) -> Vec<Secret<'l>> {
    let secret = |found: secrets::Finding<'l>| {
        let written = &text[found.range.clone()];
        let value = Bare::of(written).as_ref().map_or(written, Bare::bytes).to_vec();
        let fingerprint =
            Digest::of(&[found.format.as_bytes(), b":", &value].concat()).hex()[..16].to_owned();
        Secret {
            place: place(found.range.clone()),
            label: found.label,
            confidence: found.confidence,
            fingerprint,
            value,
        }
    };
    scanner.scan(text).into_iter().map(secret).collect()
}
