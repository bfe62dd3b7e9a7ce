//! Splits long text into pages that clients do not cut.

use std::ops::Range;

use crate::text::prefix;

/// Text of up to this many characters is served whole.
pub const WHOLE: usize = 30_000;

/// Longer text comes in pages of this many, which leaves room for what a reply adds.
const PAGE: usize = 27_000;

/// The byte range of each page. They end at a line's end where one is near, never inside a
/// character, and join to the whole text. Empty text has one page.
pub fn pages(text: &str) -> Vec<Range<usize>> {
    let size = if fits(text) { WHOLE } else { PAGE };
    let mut pages = Vec::new();
    let mut start = 0;
    loop {
        let page = prefix(&text[start..], size);
        if start + page.len() == text.len() {
            pages.push(start..text.len());
            return pages;
        }
        let line_end = page.rfind('\n').filter(|at| *at > page.len() / 2);
        let end = start + line_end.map_or(page.len(), |at| at + 1);
        pages.push(start..end);
        start = end;
    }
}

/// Whether the text is served whole.
pub fn fits(text: &str) -> bool {
    text.len() <= WHOLE || prefix(text, WHOLE).len() == text.len()
}

/// The closing note of page `page` of `count`, with the call that continues it.
pub fn continuation(skill: &str, path: &str, page: usize, count: usize) -> String {
    let call = serde_json::json!({"name": skill, "path": path, "page": page + 1});
    format!("\n\n[Page {page} of {count}. To go on, call skill_read with {call}]\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn pages_join_to_the_whole(runs in prop::collection::vec(("[aé茶🍵\n]{1,3}", 0..20_000usize), 0..5)) {
            let text: String = runs.iter().map(|(run, times)| run.repeat(*times)).collect();
            let pages: Vec<&str> = pages(&text).into_iter().map(|page| &text[page]).collect();
            prop_assert_eq!(pages.concat(), text.as_str());
            prop_assert!(pages.iter().all(|page| page.chars().count() <= WHOLE));
            prop_assert_eq!(pages.len() == 1, text.chars().count() <= WHOLE);
        }
    }
}
