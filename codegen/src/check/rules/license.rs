//! `license`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::library::licence::{is_recognised, permits};
use crate::parse::claim::{Claim, Fault};
use crate::parse::entry::Entry;
use crate::parse::licence::fields;

pub static RULE: Rule = Rule {
    id: "license",
    summary: "A skill's licence is not allowed, or is not what the config states",
    weight: Weight::Error,
    page: r#"
With a `licenses` list in the config, every skill must have one of them. Case does not count. Of
`A OR B` one must be listed, and of `A AND B` both. A licence file counts if it is SPDX's text of a
usual licence with no terms added or taken out, and "See LICENSE.txt" is looked up there. A skill
whose `license` field and own licence file disagree has both.

```toml
licenses = ["MIT", "Apache-2.0"]
license = "MIT"          # of your own skills that have no terms; not of sources or layers

[skill."vendor/pdf"]
license = "Apache-2.0"   # you have read its terms, which are not recognised
```

With or without a list, a licence that the config states must not contradict one that is
recognised. One stated for a skill also ends when that skill's `license` field, header or licence
file changes, which the lock file and `update` notice. Read the new terms, and state it again with
the `license-terms` line that the error gives.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let allowed = subject.library.setup.config.licenses.as_ref();
    for skill in &subject.library.entries {
        if let Some(claim @ Claim { fault: Some(fault), .. }) = &skill.claim {
            report_claim(skill, claim, fault, findings);
        } else if let Some(allowed) = allowed {
            check_against(allowed, skill, findings);
        }
    }
}

fn report_claim(skill: &Entry, claim: &Claim, fault: &Fault, findings: &mut Findings) {
    let (name, stated) = (&skill.name, &claim.statement.license);
    let (message, help) = match fault {
        Fault::Contradicts(own) => (
            format!("the config states `{stated}` for `{name}`, whose own terms say `{own}`"),
            "remove this line, or correct the skill's own `license` if the skill is yours".into(),
        ),
        Fault::Outdated => (
            format!("the terms of `{name}` have changed since the config stated `{stated}` for it"),
            format!(
                "read its `license` field, header and licence file; then correct or remove this line, and if you keep it, set `license-terms = \"{}\"` below it",
                claim.present_terms
            ),
        ),
    };
    findings.add(claim.place.clone(), message, help);
}

fn check_against(allowed: &[String], skill: &Entry, findings: &mut Findings) {
    let (name, has_file) = (&skill.name, skill.licence_file().is_some());
    // A list may have the very words with which a skill points to its file.
    let is_listed = |field: &String| !is_recognised(field) && permits(allowed, field);
    let is_listed_as_written =
        || skill.claim.is_none() && fields(skill).first().is_some_and(is_listed);
    let message = match &skill.license {
        Some(license) if permits(allowed, license) || is_listed_as_written() => return,
        Some(license) => format!("the licence of `{name}`, `{license}`, is not allowed"),
        None if has_file => {
            format!("the licence file of `{name}` is not the text of a known licence")
        }
        None => format!("`{name}` declares no licence"),
    };
    let help = format!("the config allows [{}]", allowed.join(", "));
    let finding = findings.add(skill.at_key("license"), message, help);
    match (&skill.license, allowed.first()) {
        (Some(license), _) => {
            finding.advise("to allow this too", Advice::AllowLicence(license.clone()));
        }
        (None, Some(first)) if skill.origin.layer == 0 && !has_file => {
            finding.help += "; state the skill's `license` in its frontmatter";
            let advice = Advice::StateLicence(None, first.clone());
            finding.advise("if all your own skills have this one", advice);
        }
        (None, Some(first)) => {
            let advice = Advice::StateLicence(Some(skill.origin.clone()), first.clone());
            finding.advise("if you know that it has this one", advice);
        }
        (None, None) => finding.help += "; turn the skill off, or remove `licenses`",
    }
}
