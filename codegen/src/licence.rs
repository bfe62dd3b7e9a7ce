//! Tells a licence by its text.

use skillbake_tables::text::{one_line, prefix};

/// Each licence that is told by these words near the start of its text. The first that fits counts.
const KNOWN: [(&str, &[&str]); 8] = [
    ("MIT", &["permission is hereby granted, free of charge", "without restriction"]),
    ("Apache-2.0", &["apache license", "version 2.0"]),
    ("MPL-2.0", &["mozilla public license version 2.0"]),
    ("Unlicense", &["free and unencumbered software released into the public domain"]),
    ("CC0-1.0", &["cc0 1.0 universal"]),
    ("CC-BY-SA-4.0", &["attribution-sharealike 4.0 international"]),
    ("CC-BY-4.0", &["attribution 4.0 international"]),
    ("ISC", &["permission to use, copy, modify, and/or distribute", "provided that the above"]),
];

/// The names that a licence's file has, in the order in which they are tried.
pub const FILE_NAMES: [&str; 6] =
    ["LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "LICENSE-MIT", "COPYING"];

/// Its SPDX identifier.
pub fn identify(text: &str) -> Option<&'static str> {
    let start = one_line(prefix(text, 800)).to_lowercase();
    // It adds a condition to whichever licence follows.
    if start.contains("commons clause") {
        return None;
    }
    Some(KNOWN.iter().find(|(_, marks)| marks.iter().all(|mark| start.contains(mark)))?.0)
}

/// An identifier as SPDX spells it, if it is a known one. Model cards write them in lower case.
pub fn spelled(identifier: &str) -> &str {
    let known = KNOWN.iter().find(|(known, _)| known.eq_ignore_ascii_case(identifier));
    known.map_or(identifier, |(known, _)| known)
}
