//! `stale-config`

use super::{Findings, Rule, Subject, Weight};
use crate::config::folder_key;
use crate::library::content::below;

pub static RULE: Rule = Rule {
    id: "stale-config",
    summary: "The config gives facts for a folder that holds no skill",
    weight: Weight::Warning,
    page: r#"
The folder was moved or misspelt, so the facts apply to nothing. The key is the skill's folder,
from its layer's root. For a lower layer, the name of that layer's folder may come first.

```toml
[skill."drinks/tea"]
tags = ["brewing"]
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    let Some(file) = &library.setup.config_file else { return };
    for key in library
        .setup
        .config
        .skill
        .keys()
        .filter(|key| library.unmatched_facts.contains(&key.span()))
    {
        let folder = folder_key(key.get_ref());
        let is_set_aside = |(at, layer): (usize, &crate::discover::Layer)| {
            library.is_set_aside(at, below(&folder, layer.qualifier()).unwrap_or(&folder))
        };
        if !library.setup.layers.iter().enumerate().any(is_set_aside) {
            let near = findings.suggest(
                &folder,
                library.entries.iter().map(|skill| skill.origin.relative.as_str()),
            );
            let help = near.unwrap_or(
                "give the skill's folder from the library's root, or remove this table".into(),
            );
            findings.add(
                file.at(key.span()),
                format!("there is no skill in the folder `{key}`"),
                help,
            );
        }
    }
}
