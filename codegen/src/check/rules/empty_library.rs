//! `empty-library`

use super::{Findings, Rule, Subject, Weight};
use crate::check::Finding;
use crate::discover::Flaw;
use crate::library::content::Place;
use crate::library::diagnostic::Severity;

pub static RULE: Rule = Rule {
    id: "empty-library",
    summary: "A folder holds no skill",
    weight: Weight::Fixed,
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

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    // A server with no skill left still has to say so, and to clear the synced folders.
    if !library.withdrawn.is_empty() {
        return;
    }
    let flaws = &library.flaws;
    let empty: Vec<_> = flaws.iter().filter(|(_, flaw)| matches!(flaw, Flaw::NoSkills)).collect();
    for (origin, _) in &empty {
        let help = "name the folder of your skills, check `exclude`, or add a skill with `skillbake new NAME`";
        findings.add(
            Place::Path(origin.clone()),
            "there is no SKILL.md in this folder or below it",
            help,
        );
    }
    if library.skill_names().next().is_none() && empty.is_empty() {
        let help = "every skill here is turned off or skipped; turn one on, or add one with `skillbake new NAME`";
        findings
            .add(
                Place::Path(library.setup.layers[0].root.clone()),
                "there is no skill to serve",
                help,
            )
            .follows_from_unread = true;
    }
}

/// That no skill is left needs no saying beside an error that says why.
pub(in crate::check) fn drop_if_explained(findings: &mut Vec<(Severity, Finding)>) {
    let explains = |(level, finding): &(Severity, Finding)| {
        *level == Severity::Error && ["unreadable-skill", "size-limit"].contains(&finding.rule.id)
    };
    if findings.iter().any(explains) {
        findings.retain(|(_, finding)| !finding.follows_from_unread);
    }
}
