//! `phase-gate`

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::Place;
use crate::parse::entry::PhaseText;
use crate::syntax::markdown;

pub static RULE: Rule = Rule {
    id: "phase-gate",
    summary: "A phase is missing or empty",
    weight: Weight::Error,
    page: r#"
Each name in `phases` must lead to instructions: a file `phases/NAME.md`, a section `## NAME` or
`## NAME Phase`, or another skill. Otherwise the work stops at that phase.

```markdown
---
phases: [draft, review]
---
## Draft
Write the notes.

## Review Phase
Check each claim.
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for skill in &library.entries {
        for phase in skill.phases() {
            let (name, of) = (&phase.reference.name, &skill.name);
            let (text, place) = match &phase.text {
                Some(PhaseText::File(file)) => (
                    file.content.text().unwrap_or_default(),
                    Place::Path(file.content.origin.clone()),
                ),
                Some(PhaseText::Section(section, start)) => (
                    &skill.text()[*start..section.end],
                    skill.main.content.at(section.start..*start),
                ),
                None if phase.reference.target.is_some() || library.is_broken(name) => continue,
                None if library.withdrawn.explains(skill.aliases.get(name).unwrap_or(name)) => {
                    continue;
                }
                None => {
                    let files = skill
                        .files
                        .iter()
                        .filter_map(|file| file.path.strip_prefix("phases/")?.strip_suffix(".md"));
                    let near = findings.suggest(name, files.chain(library.skill_names()));
                    let help =
                        format!("add `phases/{name}.md` or a `## {name}` section, or name a skill");
                    let help =
                        near.map_or(help.clone(), |near| format!("{near} Otherwise, {help}"));
                    findings.add(
                        phase.reference.place.clone(),
                        format!("the phase `{name}` of `{of}` is nowhere to be found"),
                        help,
                    );
                    continue;
                }
            };
            if !markdown::has_content(&text[crate::syntax::frontmatter::end(text)..]) {
                let help = "write its instructions as UTF-8 text, or remove it from `phases`";
                findings.add(place, format!("the phase `{name}` of `{of}` is empty"), help);
            }
        }
    }
}
