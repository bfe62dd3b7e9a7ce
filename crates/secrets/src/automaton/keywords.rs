//! The scanner's automaton, for other words than those of secrets.

use super::generate::{Anchors, TableError, table_of};
use super::shape::Shape;
use super::step::Automaton;
use crate::kind::Kind;

/// Finds every occurrence of some short ASCII words, overlapping ones too.
///
/// It steps several stretches of a text at once, which aho-corasick's own search does not.
pub struct Keywords(Vec<u8>);

impl Keywords {
    /// No word may be empty, or longer than 64 bytes.
    pub fn new(words: &[&str]) -> Result<Self, TableError> {
        let mut anchors = Anchors::default();
        for &word in words {
            anchors.add(Kind::Token, "", "", Shape { keyword: word.into(), ..Shape::default() });
        }
        table_of(anchors).map(Self)
    }

    /// Reports each word with where it starts, in the order of the words' ends.
    pub fn each_hit(&self, text: &[u8], mut hit: impl FnMut(&[u8], usize)) {
        let automaton = Automaton::new(&self.0).expect("`new` made the table");
        automaton
            .each_hit(text, &mut |anchor, end| hit(anchor.keyword, end - anchor.keyword.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_occurrence_is_found_once_wherever_it_lies() {
        let words = ["curl", "url", ".env", "env |"];
        let keywords = Keywords::new(&words).unwrap();
        // Long enough for every size of block, and for a rest after them.
        let text = "a curl .env | b".repeat(500);
        let mut found = Vec::new();
        keywords.each_hit(text.as_bytes(), |word, start| found.push((start, word.len())));
        found.sort_unstable();

        let occurrences = words.iter().flat_map(|word| text.match_indices(word));
        let mut expected: Vec<_> = occurrences.map(|(start, word)| (start, word.len())).collect();
        expected.sort_unstable();
        assert_eq!((found.len(), found), (2000, expected));
    }
}
