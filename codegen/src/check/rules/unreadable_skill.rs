//! `unreadable-skill`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::config::Invalid;
use crate::discover::Flaw;
use crate::library::content::Place;
use crate::syntax::Failure;

pub static RULE: Rule = Rule {
    id: "unreadable-skill",
    summary: "A skill, one of its files or the registry cannot be read",
    weight: Weight::Error,
    page: r#"
The file cannot be opened, is not Unicode text, or has frontmatter whose meaning is not plain.
UTF-8 is read, and UTF-16 that has a byte-order mark, with any line ending. Any other encoding, such
as Windows-1252, is refused, because which one it is could only be guessed.

```yaml
name: [tea
```

The diagnostic names the cause. To build without the skill, add its folder to `exclude`.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for (origin, flaw) in &library.flaws {
        if let Flaw::Unreadable(cause) = flaw {
            let help = "correct its name or its permissions";
            findings
                .add(Place::Path(origin.clone()), format!("this cannot be read: {cause}"), help)
                .advise("to leave it out", Advice::Exclude);
        }
    }
    for (folder, failure) in &library.broken {
        let content = &folder.main.content;
        match failure {
            Failure::NotText => {
                let fault = Invalid::not_unicode(content);
                findings.add(content.at(fault.span), fault.message, fault.help);
            }
            Failure::Syntax(span, cause) => {
                let help = "correct the YAML here; a value with `:`, `#`, brackets or quotes in it goes in quotes";
                findings.add(
                    content.at(span.clone()),
                    format!("the frontmatter cannot be read: {cause}"),
                    help,
                );
            }
            Failure::Limit(..) => {}
        }
    }
    if let (Err(fault), Some(file)) = (&library.registry, &library.setup.registry) {
        findings.add(file.at(fault.span.clone()), &fault.message, &fault.help);
    }
}
