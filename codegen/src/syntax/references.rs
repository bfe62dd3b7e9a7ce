//! The paths that a Markdown text names: in links, in backticks, and after a variable. What a
//! sample shows is not among them.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use skillbake_files::paths;

pub use super::samples::Setting;
use super::samples::Settings;

pub struct Reference {
    pub span: Range<usize>,
    /// Without its variable, and decoded.
    pub path: String,
    pub start: Start,
    pub is_link: bool,
    pub setting: Setting,
}

/// The folder from which a path starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Plugin,
    Skill,
    /// That of the file which names it, or whichever else has it.
    Unsaid,
}

pub fn references(text: &str) -> Vec<Reference> {
    let ends_path = |c: char| c.is_whitespace() || "()[]`\"'#?|;,".contains(c);
    let mut found = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(ends_path) {
        let word = piece.trim_end_matches(ends_path);
        if word.contains(['.', '/']) {
            found.extend(reference(text, start, word));
        }
        start += piece.len();
    }
    if !found.is_empty() {
        let settings = Settings::of(text);
        for reference in &mut found {
            reference.setting = settings.at(reference.span.start);
        }
    }
    found.retain(Reference::is_meant);
    found
}

impl Reference {
    fn is_meant(&self) -> bool {
        let has_variable = self.start != Start::Unsaid;
        match self.setting {
            Setting::Prose => true,
            _ if self.is_link => false,
            Setting::Span => true,
            Setting::Command => has_variable || self.path.starts_with("../"),
            // A program's relative paths, such as its imports, lie in the user's project.
            Setting::Code => has_variable,
            Setting::Sample => false,
        }
    }
}

fn reference(text: &str, mut at: usize, mut word: &str) -> Option<Reference> {
    let before = &text[..at];
    let is_link = before.ends_with("](") || before.ends_with("]: ");
    // As in `@${CLAUDE_PLUGIN_ROOT}/a.md` or `--config=${CLAUDE_SKILL_DIR}/a.toml`.
    if let Some(variable) = word.find("${CLAUDE_").or(word.find("$CLAUDE_")) {
        (at, word) = (at + variable, &word[variable..]);
    }
    if !word.ends_with("..") {
        word = word.trim_end_matches(['.', ':', '*', '\\']);
    }
    let (start, path) = match (paths::below_plugin_root(word), paths::strip_base(word)) {
        (Some(path), _) => (Start::Plugin, path),
        (None, path) if path.len() < word.len() => (Start::Skill, path),
        _ if is_link || before.ends_with('`') || word.starts_with("../") => (Start::Unsaid, word),
        _ => return None,
    };
    let is_pattern = path.contains([':', '{', '<', '$', '*', '…'])
        || path.contains("...")
        || path.contains("path/to");
    if path.is_empty() || is_pattern || path.starts_with(['/', '~']) {
        return None;
    }
    let path = percent_decode_str(path).decode_utf8_lossy().into();
    Some(Reference { span: at..at + word.len(), path, start, is_link, setting: Setting::Prose })
}
