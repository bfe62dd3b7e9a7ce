//! Turns findings into diagnostics: ordered, located, masked and of a bearable number.

use std::ops::Range;
use std::sync::Arc;

use skillbake_text::{shorten, visible};

use super::Finding;
use super::mask::{Mask, REDACTED};
use crate::library::content::{Content, Place};
use crate::library::diagnostic::{Diagnostic, Excerpt, Severity};

/// Past this many findings of one rule in one file, the rest are counted.
const MAX_ALIKE: usize = 1000;
/// The bytes of a long line that are shown before the mark, in it and after it.
const REACH: usize = 100;
const MAX_MESSAGE: usize = 4000;

pub(super) fn all(mut findings: Vec<(Severity, Finding)>, mask: &Mask<'_>) -> Vec<Diagnostic> {
    let start = |finding: &Finding| match &finding.place {
        Place::Span(_, span) => span.start,
        Place::Path(_) => 0,
    };
    findings.sort_by(|a, b| kind(a).cmp(&kind(b)).then(start(&a.1).cmp(&start(&b.1))));
    let mut diagnostics = Vec::new();
    for alike in findings.chunk_by(|a, b| kind(a) == kind(b)) {
        diagnostics.extend(
            alike.iter().take(MAX_ALIKE).map(|(severity, finding)| one(*severity, finding, mask)),
        );
        if alike.len() > MAX_ALIKE
            && let Some(last) = diagnostics.last_mut()
        {
            last.message += &format!(" (and {} more in this file)", alike.len() - MAX_ALIKE);
        }
    }
    diagnostics.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    diagnostics
}

pub(super) fn one(severity: Severity, finding: &Finding, mask: &Mask<'_>) -> Diagnostic {
    let words = |text: &str| shorten(&mask.printable(text), MAX_MESSAGE).into_owned();
    let help = std::iter::once(&finding.help).chain(&finding.config_lines);
    let mut diagnostic = Diagnostic {
        rule: finding.rule.id,
        severity,
        path: mask.printable(&finding.place.origin().shown),
        line: 1,
        column: 1,
        end_column: 1,
        message: words(&finding.message),
        help: Vec::from_iter(help.map(|line| words(line))).join("\n"),
        fingerprint: finding.fingerprint.clone(),
        excerpt: None,
        is_of_added_form: finding.is_of_added_form,
    };
    if let Place::Span(content, span) = &finding.place {
        let start = span.start.min(content.scannable().len());
        let (number, line) = content.line(start);
        let before = &content.scannable()[line.start..start];
        diagnostic.line = number;
        diagnostic.column = columns(before) + 1;
        let marked = start..span.end.clamp(start, line.end.max(start));
        diagnostic.end_column = diagnostic.column + columns(&content.scannable()[marked.clone()]);
        diagnostic.excerpt = Some(excerpt(content, line, marked, finding.label, mask));
    }
    diagnostic
}

/// The severity is part of it, so that a flood of notes hides no error.
fn kind((severity, finding): &(Severity, Finding)) -> (&str, &str, u8) {
    (&finding.place.origin().shown, finding.rule.id, *severity as u8)
}

fn excerpt(
    content: &Arc<Content>,
    line: Range<usize>,
    marked: Range<usize>,
    label: &'static str,
    mask: &Mask<'_>,
) -> Excerpt {
    let bytes = content.scannable();
    let boundary = |at: usize| {
        (at..line.end).take(4).find(|at| !is_continuation(bytes[*at])).unwrap_or(at).min(line.end)
    };
    let from = boundary(marked.start.saturating_sub(REACH).max(line.start)).min(marked.start);
    let mark_end = boundary(marked.end.min(marked.start + REACH));
    let to = boundary(line.end.min(mark_end + REACH));
    let hidden = mask.hidden(content);
    // A secret that spans two parts is replaced in the first, and left out of the second.
    let mut replaced = None;
    let mut show = |part: Range<usize>| {
        let (mut shown, mut at) = (String::new(), part.start);
        let first = hidden.partition_point(|range| range.end <= part.start);
        for range in
            hidden[first..].iter().take_while(|range| range.start < part.end && !part.is_empty())
        {
            shown += &printable(&bytes[at..range.start.max(at)]);
            if replaced.replace(range.start) != Some(range.start) {
                shown += REDACTED;
            }
            at = range.end.min(part.end);
        }
        shown + &printable(&bytes[at..part.end])
    };
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let before = ellipsis(from > line.start).to_owned() + &show(from..marked.start);
    let inside = show(marked.start..mark_end);
    let text = format!("{before}{inside}{}{}", show(mark_end..to), ellipsis(to < line.end));
    Excerpt { text, marked: before.len()..before.len() + inside.len(), label }
}

/// NULs are left out, since UTF-16 without its mark has one beside each letter.
fn printable(bytes: &[u8]) -> String {
    visible(&String::from_utf8_lossy(bytes).replace('\0', ""))
}

fn columns(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte != 0 && !is_continuation(**byte)).count()
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}
