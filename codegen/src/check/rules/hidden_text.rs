//! `hidden-text`

use skillbake_tables::text::{find_hidden, is_hidden};

use super::{Findings, Rule, Subject, Weight};
use crate::source::Place;

pub static RULE: Rule = Rule {
    id: "hidden-text",
    summary: "Invisible characters hide or reorder text",
    weight: Weight::Error,
    page: r#"
Unicode tag characters spell text that a model reads and a reviewer cannot see. Bidirectional
overrides and isolates make a line look other than it reads. Either can smuggle an instruction past
a review. Emoji sequences, flags included, are fine.

```text
Brew the tea.<U+E0053><U+E0065><U+E006E><U+E0064>
```

Delete the characters, and find out how they came there.
"#,
};

const HELP: &str = "delete the invisible characters, and review what they said or moved";

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for file in subject.library.files() {
        // One stray byte must not make a text file pass as binary.
        let is_mostly_text = file.text().is_none() && memchr::memchr(0, file.bytes()).is_none();
        let chunks = is_mostly_text.then(|| file.bytes().utf8_chunks()).into_iter().flatten();
        let mut offset = 0;
        for (text, gap) in file
            .text()
            .map(|text| (text, 0))
            .into_iter()
            .chain(chunks.map(|chunk| (chunk.valid(), chunk.invalid().len())))
        {
            let mut from = 0;
            while let Some((at, c)) = find_hidden(&text[from..]) {
                let start = from + at;
                let run = text[start..].find(|c| !is_hidden(c)).unwrap_or(text.len() - start);
                findings.add(file.at(offset + start..offset + start + run), describe(c), HELP);
                from = text[start..].find('\n').map_or(text.len(), |end| start + end);
            }
            offset += text.len() + gap;
        }
    }
    let reported: std::collections::HashSet<_> =
        findings.found.iter().map(|f| f.place.origin().shown.clone()).collect();
    for skill in &subject.library.entries {
        for file in skill.members() {
            if let Some((_, c)) = find_hidden(&file.path) {
                findings.add(
                    Place::Path(file.source.origin.clone()),
                    format!("{} in this file's name", describe(c)),
                    HELP,
                );
            }
        }
        // An escape in YAML, TOML or JSON gives a character that the file does not hold.
        if let Some((_, c)) = skill.served_facts().find_map(find_hidden)
            && !reported.contains(&skill.main.source.origin.shown)
        {
            findings.add(
                skill.at_top(),
                format!("{} in the description or other facts of `{}`", describe(c), skill.name),
                HELP,
            );
        }
    }
}

fn describe(c: char) -> String {
    let kind =
        if c >= '\u{e0000}' { "an invisible tag character" } else { "a bidirectional override" };
    format!("found {kind} (U+{:04X})", c as u32)
}
