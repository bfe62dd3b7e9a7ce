//! The generated automaton against aho-corasick, and the scanner on arbitrary bytes.

use aho_corasick::AhoCorasick;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::super::build_table;
use super::{Mint, scanner};
use crate::automaton::generate::Anchors;
use crate::automaton::step::Automaton;
use crate::finding::redact;

fn runner() -> TestRunner {
    TestRunner::new(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Keywords, parts of them and punctuation, at lengths that use every size of lane.
fn texts() -> impl Strategy<Value = Vec<u8>> {
    let mut mint = Mint(1);
    let mut parts = Anchors::collect(&[]).unwrap().keywords;
    parts.extend(parts.clone().iter().map(|k| k[..k.len() - 1].to_owned()));
    for length in 0..60 {
        parts.push(mint.alnum(length));
        parts.extend("=,: ,\",\\,\n,é,@,.,：,-----BEGIN ,password=".split(',').map(String::from));
    }
    let part = prop_oneof![
        30 => select(parts).prop_map(String::into_bytes),
        1 => vec(any::<u8>(), 0..4),
    ];
    vec(part, 0..2000).prop_map(|parts| parts.concat())
}

#[test]
fn reports_exactly_the_matches_of_aho_corasick() {
    let keywords = Anchors::collect(&[]).unwrap().keywords;
    let reference = AhoCorasick::new(&keywords).unwrap();
    let table = build_table(&[]).unwrap();
    // One byte in, to show that the table needs no alignment.
    let shifted = [&[0], table.as_slice()].concat();
    let automaton = Automaton::new(&shifted[1..]).unwrap();
    let agree = |text: Vec<u8>| {
        let matches = reference.find_overlapping_iter(&text);
        let mut expected: Vec<_> = matches.map(|m| (m.end(), &text[m.range()])).collect();
        let mut hits = Vec::new();
        automaton.each_hit(&text, &mut |anchor, end| hits.push((end, anchor.keyword)));
        prop_assert!(hits.is_sorted_by_key(|hit| hit.0));
        expected.sort();
        hits.sort();
        prop_assert_eq!(hits, expected);
        Ok(())
    };
    runner().run(&texts(), agree).unwrap();
}

#[test]
fn findings_are_sorted_apart_and_on_character_boundaries() {
    let orderly = |bytes: Vec<u8>| {
        // Short pieces put every keyword at the edge of a text.
        for piece in bytes.chunks(37) {
            scanner().scan(piece);
        }
        let text = String::from_utf8_lossy(&bytes);
        let findings = scanner().scan(text.as_bytes());
        prop_assert!(findings.windows(2).all(|f| f[0].range.end <= f[1].range.start));
        prop_assert!(findings.iter().all(|f| text.get(f.range.clone()).is_some()));
        prop_assert_eq!(redact(&text, &findings).matches("[REDACTED]").count(), findings.len());
        Ok(())
    };
    runner().run(&texts(), orderly).unwrap();
}

#[test]
fn the_table_is_the_same_every_time() {
    assert!(build_table(&[]).unwrap() == build_table(&[]).unwrap());
}

/// Work that grew with the square of the length would keep this running for minutes.
#[test]
fn a_token_is_found_after_a_flood_of_keywords() {
    let token = Mint(2).github();
    for unit in ["-eyJ", "sk-proj-", "hvs.", "key=", "secret=aB3&", "Bearer-", "://a:b@", "QUFB"] {
        let text = format!("{} {token}", unit.repeat(60_000 / unit.len()));
        let last = scanner().scan(text.as_bytes()).pop().unwrap();
        assert_eq!(text[last.range], token, "after {unit}");
    }
}
