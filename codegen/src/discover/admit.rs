//! Which files of a skill's folder belong to the skill.

use crate::library::content::file_name;

// Why something is left out.
pub const IGNORED: &str = "ignored by git";
pub const CACHE: &str = "a cache";
pub const BACKUP: &str = "an editor's backup";
pub const UNMENTIONED: &str = "hidden, and SKILL.md does not mention it";

/// Whether a file is one that holds a developer's own environment.
pub fn is_env_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_example = ["example", "sample", "template"].iter().any(|word| name.ends_with(word));
    name == ".env" || (name.starts_with(".env.") && !is_example)
}

pub fn is_backup(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_of_emacs = name.starts_with(".#") || (name.starts_with('#') && name.ends_with('#'));
    is_of_emacs || ["~", ".bak", ".orig"].iter().any(|end| name.ends_with(end))
}

pub fn is_licence(name: &str) -> bool {
    ["LICENSE", "LICENCE", "COPYING", "NOTICE"]
        .iter()
        .any(|start| name.to_ascii_uppercase().starts_with(start))
}

/// Whether a file that is named like a licence may be one. People also keep a product's key, a list
/// of seats or a letter under such a name.
pub fn states_terms(name: &str) -> bool {
    const OF_DATA: [&str; 14] = [
        "key",
        "keys",
        "lic",
        "dat",
        "pem",
        "secret",
        "secrets",
        "password",
        "passwords",
        "token",
        "server",
        "csv",
        "xlsx",
        "env",
    ];

    let lower = name.to_ascii_lowercase();
    let words = Vec::from_iter(lower.split(|c: char| !c.is_ascii_alphanumeric()));
    let is_letter = matches!(words[..], ["notice" | "notices", "to" | "for" | "of", ..]);
    let is_data = words.iter().any(|word| OF_DATA.contains(word) || word.ends_with("key"));
    !is_letter && !is_data
}

/// Whether a `SKILL.md` in this folder of another skill is a sample, not a skill.
pub fn holds_samples(folder: &str) -> bool {
    let is_for_assets =
        |part: &str| matches!(part, "assets" | "templates") || part.starts_with('.');
    let is_for_tests =
        |part: &str| matches!(part, "test" | "tests" | "__tests__" | "fixtures" | "testdata");
    // `test/SKILL.md` itself is more likely a skill for testing.
    let has_tests = folder != "test";
    folder.split('/').any(|part| is_for_assets(part) || (has_tests && is_for_tests(part)))
}

/// Whether a skill's text gives this path inside the skill, in prose or in a link.
pub fn is_named(path: &str, text: &str) -> bool {
    mentions(text, path) || mentions(text, &path.replace(' ', "%20"))
}

/// Whether a skill's text may give the path of something in this folder of the skill.
pub fn leads_into(folder: &str, text: &str) -> bool {
    let folder = format!("{folder}/");
    text.contains(&folder) || text.contains(&folder.replace(' ', "%20"))
}

/// Whether the file at `path` is visible, or else is mentioned by the skill's text: by its path,
/// by its own hidden name, or by a hidden folder that holds it.
pub fn is_wanted(path: &str, text: &str) -> bool {
    let hidden_at = if path.starts_with('.') { Some(0) } else { path.find("/.").map(|at| at + 1) };
    let Some(hidden_at) = hidden_at else { return true };
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let name = file_name(path);
    ends.filter(|end| *end > hidden_at).any(|end| mentions(text, &path[..end]))
        || (hidden_at + name.len() == path.len() && mentions(text, name))
}

/// Whether `path` stands in the text as a whole path, and not as one in the user's home.
fn mentions(text: &str, path: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    text.match_indices(path).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        let after = after.trim_start_matches(['/', '.']);
        !before.ends_with(in_name) && !before.ends_with("~/") && !after.starts_with(in_name)
    })
}

#[cfg(test)]
mod tests {
    use super::is_wanted;

    #[test]
    fn a_hidden_file_needs_a_mention_of_its_own() {
        assert!(is_wanted("references/a.md", ""));
        assert!(is_wanted("assets/.eslintrc", "Copy `.eslintrc`."));
        assert!(is_wanted(".config/a/b.toml", "See ./.config/ for more."));
        assert!(!is_wanted(".eslintrc", "Copy .eslintrc.json"));
        assert!(!is_wanted(".claude/local.json", "Put it in ~/.claude or .claude/skills"));
    }
}
