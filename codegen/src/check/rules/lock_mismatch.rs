//! `lock-mismatch`

use skillbake_catalog::lock::Lock;

use super::{Findings, Rule, Subject, Weight};
use crate::config::LOCK_FILE;
use crate::library::content::Place;
use crate::library::diagnostic::Severity;
use crate::lock::{self, Approval, Mismatch};

pub static RULE: Rule = Rule {
    id: "lock-mismatch",
    summary: "Under `--locked`, the library differs from `skillbake.lock`",
    weight: Weight::Fixed,
    page: r#"
The lock file records what was reviewed: every file's bytes and mode, and all that the config states.
With `--locked`, each difference is an error, and so is a missing lock file. A capability that an
update of skillbake finds in files that were approved is a note.

```text
error[lock-mismatch]: skill `tea` has a new capability: host: tea.test
error[lock-mismatch]: skill `tea`: file `SKILL.md` was changed
```

Review the change, run `skillbake lock`, and commit the result.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    if !subject.selection.locked {
        return;
    }
    let setup = &subject.library.setup;
    let place = Place::Path(setup.layers[0].root.join(LOCK_FILE));
    let Some(file) = &setup.lock_file else {
        findings.add(
            place,
            "`--locked` needs a lock file, and there is none",
            "run `skillbake lock`, and commit the result",
        );
        return;
    };
    let approved = match Lock::read(file.bytes()) {
        Ok(approved) => approved,
        Err(cause) => {
            findings.add(place, format!("the lock file cannot be read: {cause}"), cause.help());
            return;
        }
    };
    let current = lock::with_acts(subject.library, &subject.analysis.acts);
    let approval = Approval::of(subject.library, &current, &approved);
    for Mismatch { message, help } in approval.mismatches {
        findings.add(place.clone(), message, help);
    }
    for Mismatch { message, help } in approval.newly_seen {
        findings.add(place.clone(), message, help).usual_severity = Some(Severity::Note);
    }
}
