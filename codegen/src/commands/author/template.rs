//! The files that `init` and `new` start from.

use std::path::Path;

use skillbake_catalog::names::UNNAMED_SERVER;
use skillbake_files::digest::Digest;
use skillbake_text::one_line;

use super::header::{self, Values};
use crate::analysis::placeholder;
use crate::library::calendar::BadEpoch;
use crate::library::selection::Profile;
use crate::render::served::flow;

/// The name of the skill that a new library starts with.
pub const EXAMPLE: &str = "house-style";

/// A new skill's `evals/triggers.json`. `test` asks none that starts with `TODO:`.
pub const QUESTIONS: &str = r#"[
  {"query": "TODO: a request that needs this skill, as a user would type it", "should_trigger": true},
  {"query": "TODO: another one, in words that the description does not use", "should_trigger": true},
  {"query": "TODO: a request that sounds alike, and does not need this skill", "should_trigger": false}
]
"#;

/// A `SKILL.md` to fill in. `folder` is its path in the library.
pub fn new_skill(
    folder: &str,
    description: Option<&str>,
    profile: Profile,
) -> Result<String, BadEpoch> {
    use placeholder::{STEP, VERIFY, WHEN};

    let words = folder.rsplit('/').next().unwrap_or(folder).replace('-', " ");
    let description = description.map_or(placeholder::description(&words), one_line);
    let body = format!("{WHEN}\n\n## Steps\n\n{STEP}\n\n## Verify\n\n{VERIFY}\n");
    skill(folder, &description, &body, profile)
}

/// The `SKILL.md` of [`EXAMPLE`]. It has no placeholder, so a new library has no warning.
pub fn example_skill(profile: Profile) -> Result<String, BadEpoch> {
    let description = "Keeps new code in the style of the code around it. \
        Use when naming, formatting or reviewing code.";
    let body = "## Steps\n\n\
        1. Read the files beside the one that you change, and take over their naming and layout.\n\
        2. Run the project's formatter and linter, if it has them.\n\n\
        ## Verify\n\nThe diff changes only the lines that the task needs.\n";
    skill(EXAMPLE, description, body, profile)
}

fn skill(
    folder: &str,
    description: &str,
    body: &str,
    profile: Profile,
) -> Result<String, BadEpoch> {
    let (category, name) = folder.rsplit_once('/').unwrap_or(("", folder));
    let words = name.replace('-', " ");
    let title = words[..1].to_uppercase() + &words[1..];
    let reads_as_other_type =
        name.starts_with(|c: char| c.is_ascii_digit()) || ["true", "false", "null"].contains(&name);
    let name_in_yaml = if reads_as_other_type { flow(&name.into()) } else { name.into() };
    let frontmatter =
        format!("---\nname: {name_in_yaml}\ndescription: {}\n---\n", flow(&description.into()));
    if profile == Profile::Standard {
        return Ok(format!("{frontmatter}\n# {title}\n\n{body}"));
    }
    let mut values =
        Values::derive(name, category, description, format!("skills/{folder}/SKILL.md"));
    values.fill_gaps()?;
    let tags = header::tags_section(&header::tags(name, category));
    Ok(format!("{frontmatter}\n{}\n# {title}\n\n{body}\n{tags}", values.render()))
}

/// A name for a library, after its project. `here` is the working folder, and both paths are real.
pub fn server_name(library: &Path, here: &Path) -> String {
    /// Clients put it before each tool's name, and limit the length of the two together.
    const MAX_LENGTH: usize = 24;

    let telling = |path: &Path| {
        let names = path.ancestors().filter_map(Path::file_name);
        let mut names = names.map(|name| name.to_string_lossy().into_owned());
        names.find(|name| name != UNNAMED_SERVER && !name.starts_with('.'))
    };
    let parts = match library.strip_prefix(here) {
        Ok(inside) => [telling(here), telling(inside)],
        Err(_) => [telling(library), None],
    };
    let words = Vec::from_iter(parts.into_iter().flatten()).join("-");
    if words.is_empty() {
        return UNNAMED_SERVER.into();
    }
    let name = crate::library::name::slug(&words);
    if words.is_ascii() && name.len() <= MAX_LENGTH {
        return name;
    }
    // What is cut off, or cannot be spelled, may be all that tells two projects apart.
    let mark = &Digest::of(words.as_bytes()).hex()[..4];
    let start: String = name.chars().take(MAX_LENGTH - 1 - mark.len()).collect();
    format!("{}-{mark}", start.trim_end_matches('-'))
}

/// A `skillbake.toml` that shows each setting.
pub fn config(profile: Profile, name: &str) -> String {
    format!(
        r#"# "leeway" asks every skill for a Leeway header and tags; "standard" does not.
profile = "{}"
# exclude = ["drafts/**"]
# licenses = ["MIT", "Apache-2.0"]
# license = "MIT"

[server]
name = "{name}"
version = "0.1.0"
# tools = "auto"             # or per-skill, search, single
# pinned = ["house-style"]   # listed as tools however large the library grows
# on_secret = "refuse"       # or redact

# Each rule's level: error, warn, note or off. `skillbake explain` lists the rules.
# [rules]
# broken-link = "error"

# Skills that are not yours to edit.
# [[layer]]
# path = "../vendor"
# profile = "standard"

# One accepted finding.
# [[waiver]]
# rule = "token-budget"
# path = "house-style/SKILL.md"
# reason = "To be split"
"#,
        profile.name()
    )
}
