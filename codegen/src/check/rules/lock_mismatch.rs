//! `lock-mismatch`

use std::collections::{BTreeSet, HashSet};

use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::file_difference;

use super::{Findings, Rule, Subject, Weight};
use crate::config::LOCK_FILE;
use crate::lock::{self, Provenance, Record};
use crate::source::Place;

pub static RULE: Rule = Rule {
    id: "lock-mismatch",
    summary: "Under `--locked`, the library differs from `skillbake.lock`",
    weight: Weight::Fixed,
    page: r#"
The lock file records what was reviewed: each skill's files, facts, origin and capabilities, the
config's settings and the waivers. With `--locked`, each difference is an error, and so is a missing lock file.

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
    match Record::read(file.bytes()) {
        Err(cause) => {
            findings.add(place, format!("the lock file cannot be read: {cause}"), cause.help());
        }
        Ok(approved) => {
            let differences = differences(subject, &approved);
            let converted = if differences.is_empty() {
                HashSet::new()
            } else {
                converted_files(subject, &approved)
            };
            for difference in differences {
                let help = if converted.contains(&difference) {
                    "a file differs only in its line endings; put `* -text` in .gitattributes, and check it out again"
                } else {
                    "review the change, then run `skillbake lock` to approve it, or undo it"
                };
                findings.add(place.clone(), difference, help);
            }
        }
    }
}

/// The differences of files that are the approved ones with other line endings, as git on Windows
/// leaves them.
fn converted_files(subject: &Subject<'_>, approved: &Record) -> HashSet<String> {
    let mut converted = HashSet::new();
    for skill in &subject.library.entries {
        let lock = &approved.lock;
        let Some(locked) = lock.skills.get(&skill.name).or(lock.agents.get(&skill.name)) else {
            continue;
        };
        for file in skill.members() {
            let Some((text, digest)) = file.source.text().zip(locked.files.get(&file.path)) else {
                continue;
            };
            let is_approved = |text: &str| Digest::of(text.as_bytes()).to_string() == *digest;
            let is_changed = file.source.digest().to_string() != *digest;
            if is_changed && (is_approved(text) || is_approved(&text.replace('\n', "\r\n"))) {
                let kind = approved.kind_of(&skill.name);
                converted.insert(file_difference(kind, &skill.name, &file.path, "changed"));
            }
        }
    }
    converted
}

/// The gravest come first.
fn differences(subject: &Subject<'_>, approved: &Record) -> Vec<String> {
    if !approved.has_capabilities() {
        return lock::of(subject.library).differences(&approved.lock);
    }
    let now = lock::record(subject.library);
    let mut found = Vec::new();
    for (name, line) in now.capabilities_beyond(approved) {
        found.push(format!("{} `{name}` has a new capability: {line}", now.kind_of(name)));
    }
    // A source's step to another commit is told once, and not for each of its skills.
    let mut steps = BTreeSet::new();
    for (name, origins) in now.moves_from(approved) {
        if let [Some(old), Some(new)] = origins
            && new.is_step_from(old)
        {
            steps.insert((&new.repository, &old.commit, &new.commit));
            continue;
        }
        let [old, new] = origins.map(Provenance::describe);
        found.push(format!(
            "{} `{name}` now comes from {new}, and came from {old}",
            now.kind_of(name)
        ));
    }
    found.extend(now.lock.differences(&approved.lock));
    for (repository, old, new) in steps {
        let [old, new] = [old, new].map(|commit| commit.as_deref().unwrap_or("no commit"));
        found.push(format!(
            "what is taken of {repository} now comes from {new}, and came from {old}"
        ));
    }
    found
}
