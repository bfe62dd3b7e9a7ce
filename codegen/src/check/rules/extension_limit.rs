//! `extension-limit`

use skillbake_text::size;

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "extension-limit",
    summary: "A skill is larger than hosts of the Skills extension must accept",
    weight: Weight::Warning,
    page: r#"
A host may refuse a skill of more than 512 files or 16 MiB. The TypeScript clients cannot read a
file of more than about 7 MiB as a resource. `skill_read` and `extract` have no such limits.

```toml
exclude = ["tea/assets/videos/**"]
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in &subject.library.entries {
        let (count, bytes) =
            (skill.members().count(), skill.members().map(|file| file.content.bytes().len()).sum());
        if count > 512 || bytes > 16 << 20 {
            let message = format!(
                "`{}` has {count} files and {}; a host may refuse more than 512 files or 16 MiB",
                skill.name,
                size(bytes)
            );
            findings
                .add(
                    Place::Path(skill.origin.clone()),
                    message,
                    "split the skill, or take out what it does not need",
                )
                .advise("to serve it all the same", Advice::Waive);
        }
        for file in skill.files.iter().filter(|file| file.content.bytes().len() > 7 << 20) {
            let message = format!(
                "this file has {}; some clients cannot read a resource past 7 MiB",
                size(file.content.bytes().len())
            );
            findings
                .add(
                    Place::Path(file.content.origin.clone()),
                    message,
                    "split it into several files",
                )
                .advise("to leave it out", Advice::Exclude);
        }
    }
}
