//! Tells a licence by comparing its text with SPDX's.
//!
//! A score of similarity cannot do that: one sentence that forbids commercial use leaves Apache's
//! text 99% the same. So the words that differ are looked at.

use std::hash::BuildHasher;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::expression::identifier;
use super::expression::words;

/// A word is common to two texts if both have it in the same run of this many.
const RUN: usize = 3;
/// So many words may be added or missing, for a title and for names, or one in [`SLACK_SHARE`].
const SLACK: usize = 14;
const SLACK_SHARE: usize = 40;

/// Words that grant, limit or demand. A `*` stands for any ending.
const WORDS_OF_TERMS: &str = "academic additional agree* allow* apply applies ban banned cannot \
    charge commerc* comercial* compet* condition* confidential* consent customer* distribut* \
    educational employee* evaluation evil except* exclu* expire* fee fees forbid* grant* \
    interdit* internal* kommerz* may military modif* must never no non noncommerc* not only paid \
    pay* permi* personal prohib* propriet* purchas* purpose* redistribut* requir* resale resell* \
    restrict* revo* royalt* sell* shall sold sole* sublicens* subscri* train* unless until use \
    used uses using valid verbot* without";

const END: &str = "END OF TERMS AND CONDITIONS";
const NOTHING: Excerpt = Excerpt { text: "", from: "", until: "" };
/// What the licence's appendix recommends, which stands alone or before the whole text.
const APACHE_NOTICE: Excerpt = Excerpt::of("Apache-2.0", "Licensed under the Apache License", "");
/// Version 2 ends with this paragraph too, though not in SPDX's copy.
const GPL_CLOSING: Excerpt =
    Excerpt::of("GPL-3.0-only", "General Public License does not permit", "But first");

/// The compiler holds only these of SPDX's texts. The commonest are tried first.
static KNOWN: [Known; 32] = [
    Known::whole("MIT"),
    Known::part("Apache-2.0", "", END),
    Known::whole("MIT-0"),
    Known::whole("ISC"),
    Known::whole("0BSD"),
    Known::whole("BSD-2-Clause"),
    Known::whole("BSD-3-Clause"),
    Known::whole("BSD-4-Clause"),
    Known::whole("Zlib"),
    Known::whole("BSL-1.0"),
    Known::part("Unlicense", "", "For more information"),
    Known::whole("WTFPL"),
    Known::whole("BlueOak-1.0.0"),
    Known::whole("Artistic-2.0"),
    Known::new("Apache-2.0", APACHE_NOTICE, NOTHING),
    Known::new("Apache-2.0", Excerpt::of("Apache-2.0", "", ""), APACHE_NOTICE),
    Known::part("MPL-2.0", "", "Exhibit A - "),
    Known::whole("EPL-2.0"),
    Known::part("GPL-2.0-only", "", END),
    Known::new("GPL-2.0-only", Excerpt::of("GPL-2.0-only", "", END), GPL_CLOSING),
    Known::part("GPL-3.0-only", "", END),
    Known::part("AGPL-3.0-only", "", END),
    Known::part("LGPL-2.0-only", "", END),
    Known::part("LGPL-2.1-only", "", END),
    Known::part("LGPL-3.0-only", "", "GNU GENERAL PUBLIC LICENSE"),
    Known::part("CC0-1.0", "Statement of Purpose", ""),
    Known::creative_commons("CC-BY-4.0"),
    Known::creative_commons("CC-BY-SA-4.0"),
    Known::creative_commons("CC-BY-ND-4.0"),
    Known::creative_commons("CC-BY-NC-4.0"),
    Known::creative_commons("CC-BY-NC-SA-4.0"),
    Known::creative_commons("CC-BY-NC-ND-4.0"),
];

/// A form in which a licence is copied. A copy has both excerpts, and may have the rest of `main`.
struct Known {
    id: &'static str,
    main: Excerpt,
    extra: Excerpt,
    /// What a copy may have, and what it must have.
    wordings: OnceLock<[Wording<'static>; 2]>,
}

/// The part of a text that starts at `from` and ends before `until`. Either may be empty.
struct Excerpt {
    text: &'static str,
    from: &'static str,
    until: &'static str,
}

/// A text without its layout, its punctuation and its letter case.
struct Wording<'t> {
    words: Vec<Word<'t>>,
    /// The hash of the run that starts at each word.
    runs: Vec<u64>,
    counts: HashMap<u64, usize>,
}

struct Word<'t> {
    text: &'t str,
    /// Whether its line says whose the copyright is.
    is_in_notice: bool,
}

/// The SPDX identifier of the licence that the text is, or that it does nothing but name.
pub fn identify(text: &str) -> Option<&'static str> {
    /// No copy of a known text is longer.
    const MAX_LENGTH: usize = 100_000;

    if text.len() > MAX_LENGTH {
        return None;
    }
    if let Some(id) = identifier(text.trim().trim_start_matches("SPDX-License-Identifier:")) {
        return Some(id);
    }
    let copy = Wording::of(&[text]);
    let letters: usize = copy.words.iter().map(|word| word.text.len()).sum();
    let is_of_like_length =
        |known: &&Known| (known.main.get().len() / 2..known.main.text.len() * 2).contains(&letters);
    KNOWN.iter().filter(is_of_like_length).find(|known| known.has_terms_of(&copy)).map(|it| it.id)
}

impl Known {
    const fn whole(id: &'static str) -> Self {
        Self::part(id, "", "")
    }

    const fn creative_commons(id: &'static str) -> Self {
        Self::part(id, "By exercising the Licensed Rights", "Creative Commons is not a party")
    }

    const fn part(id: &'static str, from: &'static str, until: &'static str) -> Self {
        Self::new(id, Excerpt::of(id, from, until), NOTHING)
    }

    const fn new(id: &'static str, main: Excerpt, extra: Excerpt) -> Self {
        Self { id, main, extra, wordings: OnceLock::new() }
    }

    fn wordings(&self) -> &[Wording<'static>; 2] {
        self.wordings.get_or_init(|| {
            [self.main.text, self.main.get()].map(|main| Wording::of(&[main, self.extra.get()]))
        })
    }

    /// Whether the words that a copy adds, and those that it lacks, are few and harmless.
    fn has_terms_of(&self, copy: &Wording<'_>) -> bool {
        let [whole, required] = self.wordings();
        let slack = SLACK.max(required.words.len() / SLACK_SHARE);
        let are_harmless = |words: &[&Word<'_>]| {
            words.iter().filter(|word| !word.is_in_notice).count() <= slack
                && !words.iter().any(|word| word.may_change_terms())
        };
        are_harmless(&copy.beyond(whole)) && are_harmless(&required.beyond(copy))
    }
}

impl Excerpt {
    const fn of(id: &str, from: &'static str, until: &'static str) -> Self {
        let mut at = 0;
        while !spdx::text::LICENSE_TEXTS[at].0.eq_ignore_ascii_case(id) {
            at += 1;
        }
        Self { text: spdx::text::LICENSE_TEXTS[at].1, from, until }
    }

    fn get(&self) -> &'static str {
        let rest = &self.text[self.text.find(self.from).unwrap_or(0)..];
        if self.until.is_empty() { rest } else { rest.split(self.until).next().unwrap_or(rest) }
    }
}

impl<'t> Wording<'t> {
    fn of(texts: &[&'t str]) -> Self {
        let mut all = Vec::new();
        for line in texts.iter().flat_map(|text| text.lines()) {
            let is_in_notice = is_notice(line);
            // Lists are numbered in many ways, or not at all.
            let unnumbered =
                words(line).filter(|word| word.len() > 1 && word.parse::<u32>().is_err());
            all.extend(unnumbered.map(|text| Word { text, is_in_notice }));
        }
        let hashes: Vec<_> = all.iter().map(Word::hash).collect();
        let runs: Vec<_> =
            hashes.windows(RUN).map(|run| FixedState::default().hash_one(run)).collect();
        let mut counts = HashMap::default();
        for run in &runs {
            *counts.entry(*run).or_default() += 1;
        }
        Self { words: all, runs, counts }
    }

    /// A run counts only as often as `other` has it, since new terms can be made of old phrases.
    fn beyond(&self, other: &Wording<'_>) -> Vec<&Word<'t>> {
        let mut is_common = vec![false; self.words.len()];
        let mut unused = other.counts.clone();
        for (at, run) in self.runs.iter().enumerate() {
            if let Some(count @ 1..) = unused.get_mut(run) {
                *count -= 1;
                is_common[at..at + RUN].fill(true);
            }
        }
        let marked = self.words.iter().zip(is_common);
        marked.filter(|(_, is_common)| !is_common).map(|(word, _)| word).collect()
    }
}

impl Word<'_> {
    fn hash(&self) -> u64 {
        let mix = |hash: u64, byte: u8| hash.wrapping_mul(131).wrapping_add(byte.into());
        self.text.bytes().map(|byte| byte.to_ascii_lowercase()).fold(0, mix)
    }

    /// One in another script may say anything, unless it is a holder's name.
    fn may_change_terms(&self) -> bool {
        static PATTERNS: LazyLock<Vec<&str>> =
            LazyLock::new(|| WORDS_OF_TERMS.split(' ').collect());

        let word = self.text.to_ascii_lowercase();
        let fits = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => word == *pattern,
        };
        PATTERNS.iter().any(fits) || !(word.is_ascii() || self.is_in_notice)
    }
}

fn is_notice(line: &str) -> bool {
    let start = line.trim_start_matches([' ', '\t', '#', '*', '>', '-', '_']);
    ["Copyright", "COPYRIGHT (", "Portions", "(c) 2", "©", "All rights reserved"]
        .iter()
        .any(|mark| start.starts_with(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(id: &str) -> &'static str {
        spdx::license_id(id).unwrap().text()
    }

    #[test]
    fn each_known_text_is_told_whole_or_in_part_and_in_any_layout() {
        for known in &KNOWN {
            let Excerpt { text, from, until } = known.main;
            assert!(text.contains(from) && text.contains(until));
            let extended = format!("{text}\n{}", known.extra.get());
            let signed = format!("Copyright © 2026 Zoë Ltd. All rights reserved.\n{text}");
            for copy in [known.main.get(), &signed, &extended, &text.replace(", ", ",\n   ")] {
                assert_eq!(identify(copy), Some(known.id));
            }
        }
        let titled = format!("BSD 3-Clause License\n\n{}", text_of("BSD-3-Clause"));
        assert_eq!(identify(&titled), Some("BSD-3-Clause"));
        assert_eq!(identify("Apache License\nVersion 2.0\n"), Some("Apache-2.0"));
    }

    #[test]
    fn a_text_with_other_terms_is_not_the_licence() {
        for known in &KNOWN {
            for added in [
                "Commercial use is prohibited.",
                "Copyright Acme. For evaluation only.",
                "\"Commons Clause\" License Condition v1.0",
                "禁止商用",
            ] {
                let text = known.main.text;
                for copy in [format!("{added}\n{text}"), format!("{text}\n{added}")] {
                    assert_eq!(identify(&copy), None, "{} with {added}", known.id);
                }
            }
        }
        let mit = text_of("MIT");
        for copy in [
            "Proprietary. It bundles a library under the Apache License, Version 2.0.",
            &mit.replace("sublicense, and/or sell", ""),
            &mit.replace("is hereby granted", "is not hereby granted"),
            &mit[..400],
            &format!("{}You may not use this file in Peru.", text_of("Apache-2.0")),
            text_of("JSON"),
            text_of("SSPL-1.0"),
            text_of("BSD-3-Clause-No-Nuclear-License"),
            "",
        ] {
            assert_eq!(identify(copy), None, "{copy}");
        }
    }
}
