//! All that is known of licences: their files, their texts, and expressions of their names.

mod expression;

mod text;

pub use expression::{NO_ASSERTION, contradicts, is_recognised, permits, spelled};
pub use text::identify;

/// The names that a licence file is sought by above a skill, in the order in which they are tried.
pub const FILE_NAMES: [&str; 6] =
    ["LICENSE", "LICENSE.txt", "LICENSE.md", "LICENCE", "LICENSE-MIT", "COPYING"];

/// Whether the file at this path in a skill gives the skill's terms.
pub fn is_file(path: &str) -> bool {
    const DOCUMENTS: [&str; 12] =
        ["txt", "md", "markdown", "rst", "adoc", "htm", "html", "pdf", "rtf", "doc", "docx", "odt"];

    let (stem, extension) = path.split_once('.').unwrap_or((path, "txt"));
    let is_among = |word: &str, all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(word));
    let is_plain = is_among(stem, &["LICENSE", "LICENCE", "COPYING", "UNLICENSE"])
        && is_among(extension, &DOCUMENTS);
    is_plain || is_alternative(path)
}

/// Whether it is named like `LICENSE-MIT`, as each of several licences to choose from is.
pub fn is_alternative(path: &str) -> bool {
    let rest = path.strip_prefix("LICENSE-").or(path.strip_prefix("LICENCE-"));
    rest.is_some_and(|rest| !rest.contains('/') && !rest.to_uppercase().contains("PARTY"))
}

/// The file that a field such as "Complete terms in LICENSE.txt" names, if it says nothing else.
pub fn pointed_file(field: &str) -> Option<&str> {
    const FILLER: &str = "a accompanying and are at bundled complete conditions details file for \
        found full has in included is licence license licensed of please refer see terms text the \
        to under";

    let is_filler = |word: &&str| FILLER.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let words = field.split(|c: char| c.is_whitespace() || "()[]`'\",:;".contains(c));
    let words: Vec<_> =
        words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect();
    let mut others: Vec<_> = words.iter().copied().filter(|word| !is_filler(word)).collect();
    others.dedup();
    match others[..] {
        [] => words.into_iter().rfind(|word| is_file(word)),
        [path] => Some(path.trim_start_matches("./")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_points_to_a_file_only_if_it_says_nothing_else() {
        for (field, file) in [
            ("Complete terms in LICENSE.txt", Some("LICENSE.txt")),
            ("SEE LICENSE IN ./docs/TERMS.md", Some("docs/TERMS.md")),
            ("See the LICENSE file.", Some("LICENSE")),
            ("See [LICENSE.md](LICENSE.md)", Some("LICENSE.md")),
            ("Proprietary. LICENSE.txt has complete terms", None),
            ("Not under LICENSE.txt", None),
        ] {
            assert_eq!(pointed_file(field), file, "{field}");
        }
    }
}
