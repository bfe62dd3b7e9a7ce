//! `hidden-text`

use skillbake_text::invisible::{Hidden, Trick, hidden};

use super::{Findings, Rule, Subject, Weight};
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "hidden-text",
    summary: "Invisible characters hide or reorder text",
    weight: Weight::Error,
    page: r#"
Tag characters, variation selectors and runs of zero-width characters spell text that a model reads
and a reviewer cannot see. Bidirectional overrides and terminal escapes make a line look other than
it reads. Each can smuggle an instruction past a review.

Emoji, flags, the joiners of Persian and Indic scripts, and the variants of Mongolian and CJK are
fine. So is a stray zero-width space or soft hyphen, which the other rules read past.

```text
Brew the tea.<U+E0053><U+E0065><U+E006E><U+E0064>
```

Delete the characters, and find out how they came there. In a script, write an escape as `\033`.
"#,
};

const HELP: &str = "delete the invisible characters, and review what they said or moved";

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for file in subject.library.files() {
        let mut last_line = 0;
        for found in hidden(file.text().unwrap_or_default()) {
            let (line, _) = file.line(found.range.start);
            if line != last_line {
                findings.add(file.at(found.range.clone()), describe(&found), HELP);
            }
            last_line = line;
        }
    }
    let reported: std::collections::HashSet<_> =
        findings.found.iter().map(|f| f.place.origin().shown.clone()).collect();
    for skill in &subject.library.entries {
        for file in skill.members() {
            if let Some(found) = hidden(&file.path).first() {
                findings.add(
                    Place::Path(file.content.origin.clone()),
                    format!("{} in this file's name", describe(found)),
                    HELP,
                );
            }
        }
        // An escape in YAML, TOML or JSON gives a character that the file does not hold.
        if let Some(found) = skill.served_facts().flat_map(hidden).next()
            && !reported.contains(&skill.main.content.origin.shown)
        {
            findings.add(
                skill.at_top(),
                format!(
                    "{} in the description or other facts of `{}`",
                    describe(&found),
                    skill.name
                ),
                HELP,
            );
        }
    }
}

fn describe(found: &Hidden) -> String {
    let kind = match found.trick {
        Trick::Reordering => "a bidirectional override",
        Trick::Tags => "an invisible tag character",
        Trick::Selectors => "a message in variation selectors",
        Trick::ZeroWidth => "a message in zero-width characters",
        Trick::TerminalEscape => "a terminal escape",
    };
    format!("found {kind} (U+{:04X})", found.sign as u32)
}
