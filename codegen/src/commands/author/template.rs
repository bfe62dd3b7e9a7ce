//! The files that `init` and `new` start from.

use std::path::Path;

use skillbake_catalog::names::UNNAMED_SERVER;
use skillbake_files::digest::Digest;
use skillbake_text::one_line;

use super::header::{self, Values};
use crate::library::calendar::BadEpoch;
use crate::library::selection::Profile;
use crate::render::served::flow;

/// A `SKILL.md` that passes under both profiles. `folder` is its path in the library.
pub fn new_skill(folder: &str, description: Option<&str>) -> Result<String, BadEpoch> {
    let (category, name) = folder.rsplit_once('/').unwrap_or(("", folder));
    let words = name.replace('-', " ");
    let title = words[..1].to_uppercase() + &words[1..];
    let description = description.map_or(
        format!("The team's procedure for {words}. Use when a task concerns {words}."),
        one_line,
    );
    let mut values =
        Values::derive(name, category, &description, format!("skills/{folder}/SKILL.md"));
    values.fill_gaps()?;
    let reads_as_other_type =
        name.starts_with(|c: char| c.is_ascii_digit()) || ["true", "false", "null"].contains(&name);
    let name_in_yaml = if reads_as_other_type { flow(&name.into()) } else { name.into() };
    Ok(format!(
        "---\nname: {}\ndescription: {}\n---\n\n{}\n# {title}\n\n\
        Say when this skill applies, and when it does not.\n\n\
        ## Steps\n\n1. Give each step as an order, with the command or the example that it needs.\n\n\
        ## Verify\n\nSay how to tell that the result is right.\n\n{}",
        name_in_yaml,
        flow(&description.into()),
        values.render(),
        header::tags_section(&header::tags(name, category)),
    ))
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
