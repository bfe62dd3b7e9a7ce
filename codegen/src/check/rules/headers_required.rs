//! `headers-required`

use skillbake_text::counted;

use super::{Findings, Rule, Subject, Weight};
use crate::check::Finding;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::syntax::header::{FIVE_WH, Header};

pub static RULE: Rule = Rule {
    id: "headers-required",
    summary: "The Leeway header is missing or incomplete",
    weight: Weight::Leeway,
    page: r#"
The header says who owns a skill, why it exists and under which licence it is shared. It needs
`REGION`, a `TAG` of three or more segments, the six 5WH keys and `LICENSE`. It stands first in
the file, after the frontmatter or below the title. One inside a code fence is an example.

```text
<!--
LEEWAY HEADER — DO NOT REMOVE

REGION: KITCHEN.DRINKS
TAG: KITCHEN.DRINKS.TEA

5WH:
WHAT = Brews loose-leaf tea
WHY = Boiling water makes green tea bitter
WHO = Kitchen team
WHERE = skills/drinks/tea/SKILL.md
WHEN = 2026
HOW = Weigh, heat, steep, pour

LICENSE:
MIT
-->
```

`skillbake fix` writes a missing header from what the skill says. A library that does not follow
Leeway sets `profile = "standard"`.
"#,
};

const BOTH_WAYS: &str = "run `skillbake fix` to add headers and tags from what the skills already say, \
or check them as plain Agent Skills with `--profile standard` (`profile = \"standard\"` in skillbake.toml)";

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in &subject.library.entries {
        match &skill.document.header {
            Some(header) => check_fields(skill, header, findings),
            None => {
                let help = "run `skillbake fix` to add one; `skillbake explain headers-required` shows the form";
                findings.add(
                    skill.at_top(),
                    format!("`{}` has no Leeway header", skill.name),
                    help,
                );
            }
        }
    }
}

fn check_fields(skill: &Entry, header: &Header, findings: &mut Findings) {
    let content = &skill.main.content;
    let required = ["REGION", "TAG"].into_iter().chain(FIVE_WH).chain(["LICENSE"]);
    let missing: Vec<_> = required.filter(|key| header.value(key).is_none()).collect();
    if let Some(first) = missing.first() {
        let line =
            |key: &&str| format!("`{key}{} …`", if FIVE_WH.contains(key) { " =" } else { ":" });
        let span = header.field(first).map_or(header.marker.clone(), |field| field.span.clone());
        let message =
            format!("the header of `{}` has no value for {}", skill.name, missing.join(", "));
        let help = format!(
            "write {} in the header",
            missing.iter().map(line).collect::<Vec<_>>().join(", ")
        );
        findings.add(content.at(span), message, help);
    }
    for (key, least, example) in
        [("REGION", 1, "DEV.TESTING"), ("TAG", 3, "DEV.TESTING.FLAKY_TESTS")]
    {
        let Some(field) = header.field(key).filter(|field| !field.value.is_empty()) else {
            continue;
        };
        let in_segment = |b: u8| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_';
        let fault = if !field
            .value
            .split('.')
            .all(|segment| !segment.is_empty() && segment.bytes().all(in_segment))
        {
            "is not made of upper-case letters, digits and `_`, parted by dots"
        } else if field.value.split('.').count() < least {
            "has fewer than three segments"
        } else {
            continue;
        };
        let message = format!("the {key} of `{}` {fault}", skill.name);
        findings.add(
            content.at(field.span.clone()),
            message,
            format!("write it like `{key}: {example}`"),
        );
    }
}

/// A library with no header at all was written for another tool. That is one fault, not hundreds.
pub(in crate::check) fn say_once(library: &Library, findings: &mut Vec<Finding>) {
    if library.entries.iter().any(|skill| skill.document.header.is_some()) {
        return;
    }
    for rule in [RULE.id, "tags-required"] {
        let others =
            findings.iter().filter(|finding| finding.rule.id == rule).count().saturating_sub(1);
        let mut is_first = true;
        findings.retain_mut(|finding| {
            if finding.rule.id != rule {
                return true;
            }
            if is_first && others > 0 {
                finding.message += &format!(", like {}", counted(others, "other skill"));
            }
            if rule == RULE.id {
                finding.help = BOTH_WAYS.into();
                finding.label = "no skill of this library has one";
            }
            std::mem::take(&mut is_first)
        });
    }
}
