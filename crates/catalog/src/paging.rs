//! Splits long text into pages that clients do not cut.

use std::ops::Range;

/// Text of up to this many bytes is served whole.
pub const WHOLE: usize = 30_000;

/// What every [`continuation`] says.
pub const GO_ON: &str = "To go on, call skill_read with";

/// What a page leaves free for a heading, a list of files and the caller's task.
const ROOM: usize = 4500;

/// opencode cuts a result at 2,000 lines, however short they are.
const MAX_LINES: usize = 1800;

/// How many bytes of a result a client passes on to its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// What most clients take.
    Usual,
    /// Copilot CLI turns a result of over 20 KiB into a preview.
    Small,
}

impl Limit {
    /// The limit in bytes.
    pub fn bytes(self) -> usize {
        match self {
            Self::Usual => WHOLE,
            Self::Small => 20_000,
        }
    }

    /// Whether a result may be this text and `more` bytes.
    pub fn holds(self, text: &str, more: usize) -> bool {
        text.len() + more <= self.bytes() && end_of_last_line(text).is_none()
    }

    /// The byte range of each page. They end at a line's end where one is near, never inside a
    /// character, and join to the whole text. Empty text has one page.
    pub fn split(self, text: &str) -> Vec<Range<usize>> {
        let mut pages = Vec::new();
        let mut start = 0;
        loop {
            let rest = &text[start..];
            let page = &rest[..rest.floor_char_boundary(self.bytes() - ROOM)];
            let length = match (end_of_last_line(page), page.rfind('\n')) {
                (Some(end), _) => end,
                (None, Some(at)) if page.len() < rest.len() && at > page.len() / 2 => at + 1,
                (None, _) => page.len(),
            };
            pages.push(start..start + length);
            start += length;
            if start == text.len() {
                return pages;
            }
        }
    }
}

/// The pages of a text under the usual limit: one if it [`fits`], and else as [`Limit::split`] has it.
pub fn pages(text: &str) -> Vec<Range<usize>> {
    if fits(text) { std::iter::once(0..text.len()).collect() } else { Limit::Usual.split(text) }
}

/// Whether the text is served whole under the usual limit.
pub fn fits(text: &str) -> bool {
    Limit::Usual.holds(text, 0)
}

/// Where the last line that a result may have ends, if the text has that many.
fn end_of_last_line(text: &str) -> Option<usize> {
    Some(memchr::memchr_iter(b'\n', text.as_bytes()).nth(MAX_LINES - 1)? + 1)
}

/// The closing note of page `page` of `count`, with the call that continues it.
pub fn continuation(skill: &str, path: &str, page: usize, count: usize) -> String {
    let call = serde_json::json!({"name": skill, "path": path, "page": page + 1});
    format!("\n\n[Page {page} of {count}. {GO_ON} {call}]\n")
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
            prop_assert!(pages.iter().all(|page| page.len() <= WHOLE && page.lines().count() <= MAX_LINES));
            let small = Limit::Small.split(&text);
            prop_assert_eq!(small.iter().map(|page| &text[page.clone()]).collect::<String>(), text.as_str());
            prop_assert!(small.iter().all(|page| page.len() <= 20_000 - ROOM));
        }
    }
}
