//! Takes each keyword hit to the code that confirms it, and gathers the findings.

use std::ops::Range;

use skillbake_text::invisible::Bare;

use super::formats::{SECRET_FIELD, STATED_SECRET};
use crate::automaton::step::Automaton;
use crate::automaton::table::Anchor;
use crate::confirm::verdict::Verdict;
use crate::confirm::{
    command, fallback, field, firebase, jwk, jwt, login, named, pem, pgpass, stated, token, wrapped,
};
use crate::finding::{Confidence, Finding};
use crate::kind::Kind;

/// How many layers of base64 are taken off. A Kubernetes secret of a Docker config has two.
const MAX_WRAPPING: usize = 2;
/// The formats that know a value only by the words near it.
const INDIRECT: [&str; 4] = ["flag-password", "sql-password", "default-secret", "stated-secret"];
/// The formats that name a finding only where no other does.
const YIELDING: [&str; 3] = ["discord-bot-token", "jwk-private-key", "pgpass-password"];

/// Finds secrets with a table from `generate`.
#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    automaton: Automaton<'t>,
}

impl<'t> Scanner<'t> {
    /// Borrows `table`, in constant time and without allocating.
    ///
    /// # Panics
    ///
    /// If `table` did not come from `generate`: a guard that found nothing would be worse.
    pub fn new(table: &'t [u8]) -> Self {
        let automaton = Automaton::new(table).expect("the secret table comes from `generate`");
        Self { automaton }
    }

    /// Every secret in `text`, sorted and without overlaps, in time linear in its length.
    ///
    /// Clean text costs no allocation. In UTF-8 text, ranges fall between characters.
    pub fn scan(&self, text: &[u8]) -> Vec<Finding<'t>> {
        if self.is_short_and_clean(text) {
            return Vec::new();
        }
        let Found { mut naming, mut supporting } = self.scan_layers(text, MAX_WRAPPING);
        // A NUL or an invisible character may end a secret, or stand in the middle of one.
        if let Some(bare) = Bare::of(text) {
            let split = self.scan_layers(bare.bytes(), MAX_WRAPPING);
            let located = |it: Finding<'t>| Finding { range: bare.locate(it.range.clone()), ..it };
            naming.extend(split.naming.into_iter().map(located));
            supporting.extend(split.supporting.into_iter().map(located));
            merge(&mut naming);
        }
        overlay(&mut naming, supporting);
        for finding in &mut naming {
            if finding.format == "google-api-key"
                && firebase::is_public_key(text, finding.range.start)
            {
                finding.confidence = Confidence::Possible;
            }
        }
        naming
    }

    /// Scans a decoded JSON string of a call's arguments. Ranges index `value`.
    ///
    /// Besides what [`scan`](Self::scan) finds, any literal under a secret key is a finding.
    pub fn scan_field(&self, key: &str, value: &str) -> Vec<Finding<'t>> {
        let findings = self.scan(value.as_bytes());
        if !field::holds_secret(key, value) {
            return findings;
        }
        let (format, label) = match findings.as_slice() {
            [only] if only.confidence == Confidence::Certain => (only.format, only.label),
            _ => (SECRET_FIELD.id, SECRET_FIELD.label),
        };
        vec![Finding { range: 0..value.len(), format, label, confidence: Confidence::Certain }]
    }

    /// Most keys and values of a call are too short to wrap anything, and have no keyword.
    fn is_short_and_clean(&self, text: &[u8]) -> bool {
        let is_printable = |byte: &u8| matches!(byte, b' '..=b'~');
        if text.len() >= wrapped::MIN_RUN || !text.iter().all(is_printable) {
            return false;
        }
        let mut has_keyword = false;
        self.automaton.each_hit(text, &mut |_, _| has_keyword = true);
        !has_keyword
    }

    fn scan_layers(&self, text: &[u8], layers: usize) -> Found<'t> {
        let mut found = Found::default();
        let mut efforts = [Effort::default(); Kind::ALL.len()];
        self.automaton.each_hit(text, &mut |anchor, end| {
            let keyword = end - anchor.keyword.len()..end;
            let effort = &mut efforts[anchor.kind as usize];
            if !effort.allows(end) {
                return;
            }
            match confirm(text, anchor, keyword.clone()) {
                Verdict::Clean => {}
                Verdict::CleanUpTo(read) => effort.spend(end..read),
                Verdict::Secret(range, confidence) => {
                    effort.spend(end..range.end);
                    let format = str::from_utf8(anchor.id).unwrap_or_default();
                    let label = str::from_utf8(anchor.label).unwrap_or_default();
                    return found.add(anchor.kind, Finding { range, format, label, confidence });
                }
            }
            if anchor.kind == Kind::Named {
                stated::each_value(text, keyword, &mut |range, confidence| {
                    found.add(Kind::Named, STATED_SECRET.at(range, confidence));
                });
            }
        });
        if layers > 0 {
            wrapped::each_text(text, &mut |range, decoded| {
                let inner = self.scan_layers(decoded, layers - 1);
                let as_wrapper = |findings: Vec<Finding<'t>>| {
                    let certain =
                        findings.into_iter().find(|it| it.confidence == Confidence::Certain);
                    certain.map(|finding| Finding { range: range.clone(), ..finding })
                };
                found.naming.extend(as_wrapper(inner.naming));
                found.supporting.extend(as_wrapper(inner.supporting));
            });
        }
        merge(&mut found.naming);
        found
    }
}

/// The findings of one text. A fingerprint holds its format's id, so which of two findings names a
/// value is settled apart from how sure the scanner is of it.
#[derive(Default)]
struct Found<'t> {
    naming: Vec<Finding<'t>>,
    /// These make a finding that they overlap surer, and leave it its name.
    supporting: Vec<Finding<'t>>,
}

impl<'t> Found<'t> {
    fn add(&mut self, kind: Kind, finding: Finding<'t>) {
        if YIELDING.contains(&finding.format) {
            self.supporting.push(finding);
        } else if matches!(kind, Kind::Token | Kind::Jwt | Kind::Pem | Kind::Url) {
            self.naming.push(finding);
        } else {
            self.naming.push(Finding { confidence: Confidence::Possible, ..finding.clone() });
            self.supporting.push(finding);
        }
    }
}

fn confirm(text: &[u8], anchor: &Anchor<'_>, keyword: Range<usize>) -> Verdict {
    match anchor.kind {
        Kind::Token => token::confirm(text, anchor, keyword),
        Kind::Jwt => jwt::confirm(text, keyword.start),
        Kind::Pem => pem::confirm(text, keyword),
        Kind::Url => login::confirm_url(text, keyword.end),
        Kind::UserOption => login::confirm_option(text, keyword.end),
        Kind::Header => named::confirm_header(text, keyword),
        Kind::Named => named::confirm_assignment(text, keyword),
        Kind::Flag => command::confirm_flag(text, keyword),
        Kind::Sql => command::confirm_sql(text, keyword.end),
        Kind::Fallback => fallback::confirm(text, keyword),
        Kind::Jwk => jwk::confirm(text, keyword),
        Kind::Pgpass => pgpass::confirm(text, keyword),
    }
}

/// Keeps time linear: one kind of check reads a long stretch only so many times.
#[derive(Clone, Copy, Default)]
struct Effort {
    until: usize,
    readings: usize,
}

impl Effort {
    const MAX_READINGS: usize = 8;
    /// A reading up to this long costs a constant, so it is not counted.
    const SHORT: usize = 24;

    fn allows(&self, at: usize) -> bool {
        self.readings < Self::MAX_READINGS || at >= self.until
    }

    fn spend(&mut self, read: Range<usize>) {
        if read.len() > Self::SHORT {
            if read.start >= self.until {
                self.readings = 0;
            }
            self.readings += 1;
            self.until = self.until.max(read.end);
        }
    }
}

/// Adds `supporting` to merged findings, which keep their names where the two overlap.
pub(super) fn overlay<'t>(findings: &mut Vec<Finding<'t>>, supporting: Vec<Finding<'t>>) {
    if supporting.is_empty() {
        return;
    }
    let naming = findings.drain(..).map(|finding| (finding, true));
    let mut all: Vec<_> = naming.chain(supporting.into_iter().map(|it| (it, false))).collect();
    all.sort_by_key(|(finding, _)| finding.range.start);
    all.dedup_by(|(next, next_names), (kept, kept_names)| {
        if next.range.start >= kept.range.end {
            return false;
        }
        kept.range.end = kept.range.end.max(next.range.end);
        if next.confidence == Confidence::Certain {
            kept.confidence = Confidence::Certain;
        }
        if *next_names && !*kept_names {
            (kept.format, kept.label, *kept_names) = (next.format, next.label, true);
        }
        true
    });
    findings.extend(all.into_iter().map(|(finding, _)| finding));
}

/// Joins findings that overlap, so that redaction leaves no part of either.
///
/// The first certain one gives the name, or else the first that is not [`INDIRECT`].
fn merge(findings: &mut Vec<Finding<'_>>) {
    findings.sort_by_key(|finding| finding.range.start);
    findings.dedup_by(|next, kept| {
        if next.range.start >= kept.range.end {
            return false;
        }
        let range = kept.range.start..kept.range.end.max(next.range.end);
        let outranks = next.confidence == Confidence::Certain
            || (INDIRECT.contains(&kept.format) && !INDIRECT.contains(&next.format));
        if kept.confidence == Confidence::Possible && outranks {
            *kept = next.clone();
        }
        kept.range = range;
        true
    });
}
