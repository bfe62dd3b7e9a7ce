//! Takes each keyword hit to the code that confirms it, and gathers the findings.

use std::ops::Range;

use super::automaton::Automaton;
use super::formats::{SECRET_FIELD, STATED_SECRET};
use super::table::{Anchor, Kind};
use super::{
    Confidence, Finding, command, fallback, field, jwt, login, named, pem, stated, token, wrapped,
};
use crate::invisible::Bare;

/// How many layers of base64 are taken off. A Kubernetes secret of a Docker config has two.
const MAX_WRAPPING: usize = 2;
/// The formats that know a value only by the words near it.
const INDIRECT: [&str; 4] = ["flag-password", "sql-password", "default-secret", "stated-secret"];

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
        let mut findings = self.scan_layers(text, MAX_WRAPPING);
        // A NUL or an invisible character may end a secret, or stand in the middle of one.
        if let Some(bare) = Bare::of(text) {
            let split = self.scan_layers(bare.bytes(), MAX_WRAPPING).into_iter();
            findings.extend(split.map(|it| Finding { range: bare.locate(it.range.clone()), ..it }));
            merge(&mut findings);
        }
        findings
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

    fn scan_layers(&self, text: &[u8], layers: usize) -> Vec<Finding<'t>> {
        let mut findings = Vec::new();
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
                    findings.push(Finding {
                        range,
                        format: str::from_utf8(anchor.id).unwrap_or_default(),
                        label: str::from_utf8(anchor.label).unwrap_or_default(),
                        confidence,
                    });
                    return;
                }
            }
            if anchor.kind == Kind::Named {
                stated::each_value(text, keyword, &mut |range| {
                    let (format, label) = (STATED_SECRET.id, STATED_SECRET.label);
                    findings.push(Finding {
                        range,
                        format,
                        label,
                        confidence: Confidence::Possible,
                    });
                });
            }
        });
        if layers > 0 {
            wrapped::each_text(text, &mut |range, decoded| {
                let mut inner = self.scan_layers(decoded, layers - 1).into_iter();
                let certain = inner.find(|finding| finding.confidence == Confidence::Certain);
                findings.extend(certain.map(|finding| Finding { range, ..finding }));
            });
        }
        merge(&mut findings);
        findings
    }
}

/// What came of a keyword hit.
pub(super) enum Verdict {
    /// No secret, and little was read to learn that.
    Clean,
    /// No secret, after reading up to this offset.
    CleanUpTo(usize),
    Secret(Range<usize>, Confidence),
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
