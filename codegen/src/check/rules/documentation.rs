//! `documentation`

use super::{Findings, Rule, Subject, Weight};
use crate::parse::registry;
use crate::syntax::markdown;

pub static RULE: Rule = Rule {
    id: "documentation",
    summary: "A skill has no description or no body, or a registry entry has no skill",
    weight: Weight::Error,
    page: r#"
A model picks a skill by its description and follows its body, so a skill needs both. A body that
holds only headings, comments and tags is empty. An entry of the registry promises a skill, so its
folder must hold a `SKILL.md`.

```markdown
---
name: tea
description: Brews loose-leaf tea. Use when a guest asks for tea.
---
Heat the water to 80 °C, and steep for two minutes.
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for skill in &library.entries {
        if skill.description.is_empty() {
            let help = "add `description: …` to the frontmatter: what it does, and when to use it";
            findings.add(
                skill.at_key("description"),
                format!("`{}` has no description", skill.name),
                help,
            );
        }
        let tags = skill.document.outline.section("tags").map(|tags| tags.lead.clone());
        let tags = Vec::from_iter(
            tags.filter(|lead| !markdown::tags(&skill.text()[lead.clone()]).is_empty()),
        );
        let body = crate::syntax::document::without(&skill.document.body, &tags);
        if skill.phases().is_empty()
            && !body.into_iter().any(|part| markdown::has_content(&skill.text()[part]))
        {
            let help = "write the instructions below the frontmatter";
            findings.add(skill.at_top(), format!("`{}` has an empty body", skill.name), help);
        }
    }
    let (Ok(entries), Some(file)) = (&library.registry, &library.setup.registry) else { return };
    for entry in library.unmatched_entries.iter().map(|at| &entries[*at]) {
        let folders = registry::folders(&entry.facts.path, &library.setup.layers[0].name);
        let is_accounted_for = |folder: &String| {
            library.index.in_folder(0, folder).is_some() || library.is_set_aside(0, folder)
        };
        if entry.facts.enabled != Some(false) && !folders.iter().any(is_accounted_for) {
            let message =
                format!("the registry lists `{}`, where there is no SKILL.md", entry.facts.path);
            findings.add(
                file.at(entry.path_span.clone()),
                message,
                "write the skill, correct the path, or remove the entry",
            );
        }
    }
}
