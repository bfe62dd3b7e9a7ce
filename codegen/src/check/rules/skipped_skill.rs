//! `skipped-skill`

use super::{Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "skipped-skill",
    summary: "Something that looks like a skill, or like one of its files, is not served",
    weight: Weight::Warning,
    page: r#"
- A `SKILL.md` that is a link to nothing, or to a file of another name, is skipped.
- A link to nothing inside a skill is left out.
- A `SKILL.md` at the library's root makes the library that one skill, so those beneath it are only
  its files.

```text
skills/SKILL.md       the library's only skill
skills/tea/SKILL.md   a file of that skill
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for (origin, flaw) in &subject.library.flaws {
        let (message, help) = match flaw {
            Flaw::BadEntryLink => (
                "this skill is skipped: its file is a link to nothing, or to a file of another name",
                "point the link at a SKILL.md, or put the file itself here",
            ),
            Flaw::DanglingLink => {
                ("this link leads to nothing, and is left out", "correct the link, or remove it")
            }
            Flaw::BeneathRootSkill => (
                "this is not served as a skill, because the SKILL.md at the root makes the library one skill",
                "move the root's SKILL.md into a folder of its own, or name the folder that holds the other skills",
            ),
            _ => continue,
        };
        findings.add(Place::Path(origin.clone()), message, help);
    }
}
