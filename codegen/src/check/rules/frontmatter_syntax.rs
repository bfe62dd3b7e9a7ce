//! `frontmatter-syntax`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "frontmatter-syntax",
    summary: "The frontmatter had to be repaired to be read",
    weight: Weight::Warning,
    page: r#"
The meaning is plain, so skillbake reads it, but a strict YAML parser refuses it or reads something
else.

```yaml
description: Use when: a guest asks for tea     # a colon outside quotes
description: "Use when: a guest asks for tea"
```

`skillbake fix` writes each repair that can have only one meaning.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in &subject.library.entries {
        for repair in &skill.document.frontmatter.repairs {
            let or_fix = if repair.certain { ", or run `skillbake fix`" } else { "" };
            findings.add(
                skill.main.content.at(repair.range.clone()),
                &repair.fault,
                format!("{}{or_fix}", repair.advice),
            );
        }
    }
}
