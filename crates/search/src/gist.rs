//! Shortens a skill's description to one line that still says when the skill applies.

use skillbake_text::{one_line, shorten};

/// How the clause starts that says when to use a skill.
const OPENINGS: [&str; 22] = [
    "use when",
    "use for",
    "use if",
    "use before",
    "use after",
    "use this",
    "use it",
    "use only",
    "use proactively",
    "used when",
    "useful when",
    "load when",
    "apply when",
    "invoke when",
    "activate when",
    "triggers on",
    "trigger on",
    "triggers when",
    "trigger when",
    "trigger with",
    "should be used",
    "must be used",
];
/// The word before an opening that turns it round.
const NEGATIONS: [&str; 4] = ["not", "never", "don't", "don’t"];
/// In bytes.
const LONG_WORD: usize = 20;

/// At most `room` characters: how the description starts, and its "Use when" clause.
pub fn gist(description: &str, room: usize) -> String {
    let line = one_line(description);
    let start = clause_start(&line).unwrap_or(0);
    if start == 0 || line.chars().count() <= room {
        return cut(&line, room);
    }
    let (what, when) = (line[..start].trim_end(), &line[start..]);
    let room_for_what = room.saturating_sub(when.chars().count() + 1).max(room * 2 / 5);
    let what = cut(what, room_for_what);
    let when = cut(when, room.saturating_sub(what.chars().count() + 1));
    format!("{what} {when}")
}

/// It ends after a whole word, unless that loses much.
fn cut(text: &str, room: usize) -> String {
    let short = shorten(text, room);
    match short.rsplit_once(' ') {
        Some((words, rest)) if short != text && rest.len() <= LONG_WORD => {
            format!("{}…", words.trim_end_matches([',', ';', ':']))
        }
        _ => short.into_owned(),
    }
}

fn clause_start(line: &str) -> Option<usize> {
    let lower = line.to_ascii_lowercase();
    let opens_clause = |at: &usize| {
        let before = &lower[..*at];
        let is_negated = NEGATIONS.iter().any(|word| before.trim_end().ends_with(word));
        !before.ends_with(char::is_alphanumeric) && !is_negated
    };
    let places = OPENINGS.iter().flat_map(|opening| lower.match_indices(opening));
    places.map(|(at, _)| at).filter(opens_clause).min()
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn the_clause_that_says_when_outlasts_a_long_start() {
        let start = "Brews tea of every kind. ".repeat(20);
        let line = gist(&format!("{start}Do not use for coffee. Use when a guest arrives."), 80);
        assert!(line.starts_with("Brews tea") && line.ends_with("… Use when a guest arrives."));
        assert!(line.chars().count() <= 80, "{line}");
        assert_eq!(gist("Brews\ntea. Use when thirsty.", 80), "Brews tea. Use when thirsty.");
    }
}
