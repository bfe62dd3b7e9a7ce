//! `unfilled-template`

use std::ops::Range;

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::analysis::placeholder;
use crate::parse::entry::Entry;
use crate::syntax::markdown;

pub static RULE: Rule = Rule {
    id: "unfilled-template",
    summary: "A skill still has the text of its template",
    weight: Weight::Warning,
    page: r#"
A model takes a placeholder for the team's procedure. The rule knows those of `skillbake new`,
skill-creator, Anthropic's template and `npx skills init`, and passes over blocks of code.

```yaml
description: "TODO: say what this does"
```

Write the skill, or `exclude` it until it is ready.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in subject.library.skills() {
        let (place, part) = if placeholder::is_description(&skill.description) {
            (skill.at_key("description"), "description")
        } else if let Some(line) = unfilled_line(skill) {
            (skill.main.content.at(line), "body")
        } else {
            continue;
        };
        let message = format!("the {part} of `{}` still has a template's text", skill.name);
        findings
            .add(place, message, "write it")
            .advise("to leave the skill out until then", Advice::TurnOff(skill.origin.clone()));
    }
}

/// The first placeholder of the body. In a block of code it is an example.
fn unfilled_line(skill: &Entry) -> Option<Range<usize>> {
    let text = skill.text();
    let mut found = Vec::new();
    for part in &skill.document.body {
        let lines = placeholder::lines(&text[part.clone()]);
        found.extend(lines.map(|line| part.start + line.start..part.start + line.end));
    }
    if found.is_empty() {
        return None;
    }
    let fences = markdown::fences(text, &skill.document.frontmatter.range);
    found.into_iter().find(|line| {
        let next = fences.partition_point(|fence| fence.end <= line.start);
        !fences.get(next).is_some_and(|fence| fence.contains(&line.start))
    })
}
