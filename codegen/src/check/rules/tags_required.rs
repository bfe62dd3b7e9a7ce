//! `tags-required`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "tags-required",
    summary: "A skill has no topic tag",
    weight: Weight::Leeway,
    page: r#"
Tags are how people and `skill_search` find a skill by topic. The header's `TAG` is an address,
and does not count. Give at least one in a `## Tags` section, under `tags` or `metadata.tags` in
the frontmatter, in the registry, or under `[skill."FOLDER"]` in the config.

```markdown
## Tags

`tea` `brewing`
```

`skillbake fix` derives tags from the skill's category and name.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in subject.library.entries.iter().filter(|skill| skill.tags.is_empty()) {
        let help =
            "add a `## Tags` section or `tags: [topic]` in the frontmatter, or run `skillbake fix`";
        findings.add(skill.at_top(), format!("`{}` has no topic tag", skill.name), help);
    }
}
