//! `unclear-flag`

use super::{Findings, Rule, Subject, Weight};
use crate::library::flag;

pub static RULE: Rule = Rule {
    id: "unclear-flag",
    summary: "A flag says neither yes nor no",
    weight: Weight::Warning,
    page: r#"
`true`, `yes`, `y`, `on` and `1` mean yes, and `false`, `no`, `n`, `off` and `0` mean no, in any
case and with or without quotes. Any other value is passed over, so the skill is served as if the
key were not there.

```yaml
enabled: flase
disable-model-invocation: always
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in &subject.library.entries {
        for key in ["enabled", "disable-model-invocation"] {
            if skill.document.frontmatter.values(key).any(|value| flag::of(value).is_none()) {
                let message = format!("the `{key}` of `{}` says neither yes nor no", skill.name);
                findings.add(skill.at_key(key), message, format!("write {}", flag::EXPECTED));
            }
        }
    }
}
