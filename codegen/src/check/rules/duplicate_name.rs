//! `duplicate-name`

use super::{Findings, Rule, Subject, Weight};
use crate::parse::naming::ClashKind;

pub static RULE: Rule = Rule {
    id: "duplicate-name",
    summary: "Two different skills of one layer declare one name",
    weight: Weight::Error,
    page: r#"
A name is a tool, so only one skill can answer to it. Rename one in its frontmatter or, if it is
not yours to edit, in the config:

```toml
[skill."vendor/init"]
name = "vendor-init"
```

Copies whose files all match count as one skill, and are no fault.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for clash in subject.library.clashes.iter().filter(|clash| clash.kind == ClashKind::Duplicate) {
        let message = format!(
            "the name `{}` is also declared by `{}`",
            clash.name,
            clash.winner.as_deref().unwrap_or_default()
        );
        let help =
            "rename one of them, here or with `name` under [skill.\"FOLDER\"] in skillbake.toml";
        findings.add(clash.place.clone(), message, help);
    }
}
