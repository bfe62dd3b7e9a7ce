//! `empty-library`

use super::{Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::source::Place;

pub static RULE: Rule = Rule {
    id: "empty-library",
    summary: "A folder holds no skill",
    weight: Weight::Fixed,
    check,
    page: r#"
A check that passes on the wrong folder guards nothing. A skill is a folder with a `SKILL.md`, at
any depth:

```text
skills/
  drinks/tea/SKILL.md
```

Name the right folder, or add a skill with `skillbake new NAME`.
"#,
};

fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    let flaws = &library.sources.flaws;
    let empty: Vec<_> = flaws.iter().filter(|(_, flaw)| matches!(flaw, Flaw::NoSkills)).collect();
    for (origin, _) in &empty {
        let help = "name the folder of your skills, check `exclude`, or add a skill with `skillbake new NAME`";
        findings.add(
            Place::Path(origin.clone()),
            "there is no SKILL.md in this folder or below it",
            help,
        );
    }
    let explained = findings
        .found
        .iter()
        .any(|finding| ["unreadable-skill", "size-limit"].contains(&finding.rule.id));
    if library.skill_names().next().is_none() && empty.is_empty() && !explained {
        let help = "every skill here is turned off or skipped; turn one on, or add one with `skillbake new NAME`";
        findings.add(
            Place::Path(library.sources.layers[0].root.clone()),
            "there is no skill to serve",
            help,
        );
    }
}
