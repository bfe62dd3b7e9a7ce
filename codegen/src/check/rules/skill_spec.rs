//! `skill-spec`

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::Place;
use crate::parse::entry::Entry;

pub static RULE: Rule = Rule {
    id: "skill-spec",
    summary: "A skill breaks the Agent Skills specification",
    weight: Weight::Warning,
    page: r#"
skillbake serves the skill all the same, but other tools may refuse it. The specification asks for
a UTF-8 file named `SKILL.md` whose frontmatter has:

- `name`: the folder's name, in up to 64 lower-case letters, digits and single hyphens;
- `description`: up to 1,024 characters;
- `compatibility`, if given: up to 500 characters.

A plugin's command is not held to it. Unknown keys are no breach, and neither is a skill that has a Leeway header in place of frontmatter.

```yaml
name: Green Tea   # green-tea, in the folder green-tea
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in subject.library.skills().iter().filter(|skill| !skill.around.is_one_file) {
        let (content, frontmatter) = (&skill.main.content, &skill.document.frontmatter);
        let file = Place::Path(content.origin.clone());
        if !["SKILL.md", "index.md"].contains(&skill.main.path.as_str()) {
            findings.add(
                file.clone(),
                format!("other tools look for `SKILL.md`, not `{}`", skill.main.path),
                "rename the file",
            );
        }
        if !content.encoding().is_utf8() {
            findings.add(
                file,
                format!(
                    "this file is {}, which other tools do not read",
                    content.encoding().name()
                ),
                "save it as UTF-8",
            );
        }
        if !frontmatter.exists()
            && (skill.document.header.is_some() || skill.description.is_empty())
        {
            continue;
        }
        check_name(skill, findings);
        for (key, limit) in [("description", 1024), ("compatibility", 500)] {
            let length =
                frontmatter.top_text(skill.text(), key).map_or(0, |text| text.chars().count());
            if length > limit {
                let message = format!(
                    "the {key} of `{}` has {length} characters, past the limit of {limit}",
                    skill.name
                );
                findings.add(
                    skill.at_key(key),
                    message,
                    "shorten it, and move the detail into the body; clients cut or refuse it",
                );
            }
        }
    }
}

fn check_name(skill: &Entry, findings: &mut Findings) {
    let (served, folder) = (&skill.name, &skill.folder_name);
    // The folder of a library that is one skill is named by whoever cloned it.
    let has_own_folder = !skill.origin.relative.is_empty() && skill.main.path != "index.md";
    let (message, help) = match skill.document.frontmatter.top_text(skill.text(), "name") {
        None => (
            format!("there is no `name` in the frontmatter, so this is served as `{served}`"),
            format!("add `name: {served}`"),
        ),
        Some(name) if !crate::library::name::is_valid(&name) => (
            format!("`{name}` is not a valid name, so this is served as `{served}`"),
            format!(
                "write `name: {served}`: up to 64 lower-case letters, digits and single hyphens"
            ),
        ),
        Some(name) if name != *folder && has_own_folder => (
            format!("the name `{name}` is not its folder's, `{folder}`"),
            format!(
                "rename the folder to `{name}`; other tools refuse a skill where the two differ"
            ),
        ),
        Some(_) => return,
    };
    findings.add(skill.at_key("name"), message, help);
}
