//! `unknown-dependency`

use skillbake_catalog::names;

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::Place;
use crate::parse::Library;

pub static RULE: Rule = Rule {
    id: "unknown-dependency",
    summary: "A dependency, an agent's skill or a pinned skill names nothing",
    weight: Weight::Error,
    page: r#"
The server would send a model after a skill that it does not have. A dependency is a skill's name,
`plugin:name`, or a folder's path.

```yaml
depends-on: [unit-tesing]   # unit-testing was meant
```

Only `depends-on` is read: skills use `requires` and `dependencies` for packages and programs.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    let mut unknown = |name: &str, place: Place, claim: String| {
        if !library.is_broken(name) && !library.withdrawn.explains(name) {
            let (cause, help) = explain(library, name, findings);
            findings.add(place, format!("{claim} `{name}`, {cause}"), help);
        }
    };
    for skill in &library.entries {
        let verb = if !skill.is_skill() { "is bound to" } else { "depends on" };
        for reference in skill.dependencies.iter().filter(|reference| reference.target.is_none()) {
            let meant = skill.aliases.get(&reference.name);
            if !meant.is_some_and(|name| library.withdrawn.explains(name)) {
                unknown(
                    &reference.name,
                    reference.place.clone(),
                    format!("`{}` {verb}", skill.name),
                );
            }
        }
    }
    let Some(file) = &library.setup.config_file else { return };
    for name in &library.setup.config.server.pinned {
        if library.index.named(name.get_ref()).is_none() {
            unknown(name.get_ref(), file.at(name.span()), "the config pins".into());
        }
    }
}

fn explain(library: &Library, name: &str, findings: &mut Findings) -> (&'static str, String) {
    if library.is_disabled(name) {
        return (
            "which is turned off",
            "remove its `enabled = false`, or remove this mention".into(),
        );
    }
    if library.agents().binary_search_by_key(&&names::canonical(name), |agent| &agent.name).is_ok()
    {
        return ("which is an agent", "name that agent's skills here instead".into());
    }
    let near = findings.suggest(crate::library::content::file_name(name), library.skill_names());
    ("which is not in the library", near.unwrap_or("add that skill, or remove this mention".into()))
}
