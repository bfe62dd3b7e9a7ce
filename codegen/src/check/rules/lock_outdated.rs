//! `lock-outdated`

use super::{Edition, Findings, Rule, Subject, Weight};
use crate::capability;
use crate::config::LOCK_FILE;
use crate::source::Place;
use skillbake_tables::manifest::Lock;
use skillbake_tables::text::counted;

pub static RULE: Rule = Rule {
    id: "lock-outdated",
    summary: "The lock file approves what this skillbake would read differently",
    weight: Weight::Note,
    since: Edition::Second,
    page: r#"
skillbake 0.1 also embedded what git ignores, backups and key stores, among [other
differences](library.md#editions). Under `--locked`, a library that it locked is still served
exactly as it was approved. Each note names what a new lock file would take in or leave out.
Nor does its lock file record what a skill can do, so a new capability is not named.

```text
note[lock-outdated]: a new lock file would differ: skill `tea`: file `notes.txt` was removed
```

Review them, run `skillbake lock`, and commit the result.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let place = Place::Path(subject.library.setup.layers[0].root.join(LOCK_FILE));
    for difference in subject.outdated {
        let help = "what was approved is served; `skillbake lock` takes the change in";
        findings.add(place.clone(), format!("a new lock file would differ: {difference}"), help);
    }
    let library = subject.library;
    let approved = library.setup.lock_file.as_ref().and_then(|file| Lock::read(file.bytes()).ok());
    if subject.selection.locked && approved.is_some_and(|lock| lock.version == 1) {
        let able = capability::of_entries(library).iter().filter(|lines| !lines.is_empty()).count();
        if able > 0 {
            let message = format!(
                "a new lock file would record the capabilities of {}",
                counted(able, "skill")
            );
            findings.add(
                place,
                message,
                "run `skillbake lock`, so that `--locked` names each new one",
            );
        }
    }
}
