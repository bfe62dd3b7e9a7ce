//! In-house formats.

use super::super::{Scanner, build_table};
use super::Mint;
use crate::formats::CustomFormat;

fn format(id: &str, prefix: &str, alphabet: &str, length: (usize, usize)) -> CustomFormat {
    CustomFormat { id: id.into(), prefix: prefix.into(), alphabet: alphabet.into(), length }
}

#[test]
fn a_token_is_found_within_its_lengths() {
    let table = build_table(&[format("acme-token", "acme_", "a-zA-Z0-9", (32, 40))]).unwrap();
    let scanner = Scanner::new(&table);
    for (length, expected) in [(31, false), (32, true), (40, true), (41, false)] {
        let text = format!("(acme_{})", Mint(1).alnum(length));
        let findings = scanner.scan(text.as_bytes()).into_iter();
        let findings: Vec<_> = findings.map(|f| (f.range, f.format, f.label)).collect();
        let whole = (1..text.len() - 1, "acme-token", "acme-token");
        assert_eq!(findings, Vec::from_iter(expected.then_some(whole)));
    }
    assert_eq!(scanner.scan(format!("acme_{}", "x".repeat(32)).as_bytes()), []);
}

#[test]
fn a_bad_format_is_named_with_its_cause() {
    let good = format("acme", "acme_", "a-z", (8, 9));
    for (bad, cause) in [
        (format("a b", "ab_", "a-z", (8, 9)), "plain name"),
        (good.clone(), "two formats"),
        (format("bad", "", "a-z", (8, 9)), "prefix"),
        (format("bad", "ab_", "", (8, 9)), "empty"),
        (format("bad", "ab_", "z-a", (8, 9)), "backwards"),
        (format("bad", "ab_", "[a-z]", (8, 9)), "regular expression"),
        (format("bad", "ab_", "а-я", (8, 9)), "ASCII"),
        (format("bad", "ab_", "a-z", (9, 8)), "length"),
    ] {
        let error = build_table(&[good.clone(), bad.clone()]).unwrap_err().to_string();
        assert!(error.contains(&format!("`{}`", bad.id)) && error.contains(cause), "{error}");
    }
}
