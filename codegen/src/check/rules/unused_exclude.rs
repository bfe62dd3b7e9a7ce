//! `unused-exclude`

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "unused-exclude",
    summary: "A pattern of `exclude` matches nothing",
    weight: Weight::Warning,
    page: r#"
If the pattern is misspelt, what it should keep out is embedded. A pattern with a `/` starts at its
layer's root. Nothing inside an excluded folder is looked at, so no `!` can take it back.

```toml
exclude = ["skills/drafts"]          # the library's root is `skills`, so write "drafts"
exclude = ["vendor", "!vendor/tea"]  # write "vendor/*"
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let setup = &subject.library.setup;
    // A bundle holds nothing that its config excludes.
    if subject.selection.confined {
        return;
    }
    let in_config = &setup.config.exclude;
    for number in &subject.library.unused_excludes {
        let (pattern, place) = match in_config.get(*number).zip(setup.config_file.as_ref()) {
            Some((pattern, file)) => (pattern.get_ref(), file.at(pattern.span())),
            None => (
                &subject.selection.exclude[number - in_config.len()],
                Place::Path(setup.layers[0].root.clone()),
            ),
        };
        let taken_back = pattern.strip_prefix('!').map(|path| path.trim_end_matches('/'));
        let help = match taken_back.and_then(|path| path.rsplit_once('/')) {
            Some((folder, _)) if !folder.is_empty() => format!(
                "nothing in an excluded folder can be taken back: exclude `{folder}/*`, not `{folder}`; or correct or remove this"
            ),
            _ => {
                "correct it, or remove it; a pattern with a `/` starts at the library's root".into()
            }
        };
        findings.add(place, format!("the pattern `{pattern}` matches nothing"), help);
    }
}
