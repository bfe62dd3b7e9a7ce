//! How common a word is in skills at large.
//!
//! One library cannot show that: among skills for GPUs, "test" and "commit" are rare. The table is
//! what `examples/count_words.rs` prints for the public skills that `docs/search.md` credits.

use std::cmp::Ordering;

/// Lines of a stem and how many skills in a thousand have it, sorted.
const TABLE: &[u8] = include_bytes!("common-words.txt");
const PER: usize = 1000;

/// From near 0 for a stem that every skill has, to 1 for one that is not in the table.
pub fn rarity(stem: &str) -> f32 {
    rarity_among(PER, count(stem).unwrap_or(0) as f32)
}

/// Whether a stem is in the table.
pub fn is_common(stem: &str) -> bool {
    count(stem).is_some()
}

/// BM25's inverse document frequency of a term that `spread` of the skills have, where that of a
/// term that none has is 1.
pub(crate) fn rarity_among(skills: usize, spread: f32) -> f32 {
    let inverse_frequency = |spread: f32| ((skills as f32 + 1.0) / (spread + 0.5)).ln();
    inverse_frequency(spread) / inverse_frequency(0.0)
}

/// A binary search of the text as it is, since a hook has no time to parse it.
fn count(stem: &str) -> Option<usize> {
    let is_break = |byte: &u8| *byte == b'\n';
    let mut lines = TABLE;
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].iter().rposition(is_break).map_or(0, |at| at + 1);
        let end = start + lines[start..].iter().position(is_break)?;
        let space = start + lines[start..end].iter().position(|byte| *byte == b' ')?;
        match stem.as_bytes().cmp(&lines[start..space]) {
            Ordering::Less => lines = &lines[..start],
            Ordering::Greater => lines = &lines[end + 1..],
            Ordering::Equal => return str::from_utf8(&lines[space + 1..end]).ok()?.parse().ok(),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{TABLE, count, rarity};

    #[test]
    fn every_line_of_the_table_is_found() {
        for line in str::from_utf8(TABLE).unwrap().lines() {
            let (stem, written) = line.split_once(' ').unwrap();
            assert_eq!(count(stem), Some(written.parse().unwrap()), "{line}");
        }
        assert!(rarity("test") < 0.2 && rarity("terraform") > 0.3);
        assert_eq!([rarity("zzyzx"), rarity("")], [1.0, 1.0]);
    }
}
