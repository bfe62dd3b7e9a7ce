//! What to tell someone whose config the TOML reader has refused.

use std::ops::Range;

use skillbake_catalog::names;

/// The reader's errors have no structure, so an unknown key is known only by its `message`.
pub fn syntax_help(text: &str, span: &Range<usize>, message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    if let [unknown, known @ ..] = quoted.as_slice()
        && message.starts_with("unknown")
    {
        if ["profile", "exclude", "registry", "agents", "licenses", "license"].contains(unknown)
            && message.starts_with("unknown field")
        {
            return "this key belongs at the top of the file, above the first [table]".into();
        }
        let near = names::suggestion(unknown, known.iter().copied());
        return near.unwrap_or("remove it, or use one of the names above".into());
    }
    let before = text.get(..span.start).unwrap_or_default();
    let line = text[before.rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
    if line.contains(['“', '”', '‘', '’']) {
        "this line has typographic quotes; TOML needs plain ones (\")".into()
    } else if line.chars().any(|c| !c.is_ascii() && c.is_whitespace() || c == '\u{200b}') {
        "this line has a no-break or zero-width space; replace it with a plain one".into()
    } else if line.contains('\\') {
        "a backslash starts an escape inside \"…\"; write paths with `/`".into()
    } else {
        "correct the TOML here; `skillbake init` in an empty folder writes a commented example"
            .into()
    }
}
