//! `license`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "license",
    summary: "A skill's licence is not in the config's list",
    weight: Weight::Error,
    page: r#"
With a `licenses` list in the config, every skill must declare one of them: as `license` in its
frontmatter, as `LICENSE` in its header, or under `[skill."FOLDER"]`. Case does not count. Of
`A OR B` one must be listed, and of `A AND B` both. Without a list, nothing is checked.

```toml
licenses = ["MIT", "Apache-2.0"]

[skill."vendor/pdf"]
license = "Apache-2.0"   # its frontmatter says "See LICENSE.txt"
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(allowed) = &subject.library.setup.config.licenses else { return };
    for skill in &subject.library.entries {
        let message = match &skill.license {
            Some(license) if permits(allowed, license, 0) => continue,
            Some(license) => {
                format!("the licence of `{}`, `{license}`, is not allowed", skill.name)
            }
            None => format!("`{}` declares no licence", skill.name),
        };
        let help = format!(
            "the config allows [{}]; state the skill's `license` in its frontmatter or under [skill.\"FOLDER\"], or extend `licenses`{}",
            allowed.join(", "),
            if skill.license.is_none() {
                "; `skillbake fix` takes it from the nearest licence file"
            } else {
                ""
            }
        );
        findings.add(skill.at_key("license"), message, help);
    }
}

/// Judges an SPDX expression, in which `AND` binds more tightly than `OR`.
fn permits(allowed: &[String], expression: &str, depth: usize) -> bool {
    let expression = expression.trim();
    if allowed.iter().any(|license| license.trim().eq_ignore_ascii_case(expression)) {
        return true;
    }
    let holds = |part: &&str| depth < 16 && permits(allowed, part, depth + 1);
    match (operands(expression, " OR "), operands(expression, " AND ")) {
        (any, _) if any.len() > 1 => any.iter().any(holds),
        (_, all) if all.len() > 1 => all.iter().all(holds),
        _ => expression
            .strip_prefix('(')
            .and_then(|inner| inner.strip_suffix(')'))
            .as_ref()
            .is_some_and(holds),
    }
}

/// Splits at an operator outside parentheses.
fn operands<'e>(expression: &'e str, operator: &str) -> Vec<&'e str> {
    let (mut parts, mut start, mut open) = (Vec::new(), 0, 0);
    for (at, c) in expression.char_indices() {
        open += i32::from(c == '(') - i32::from(c == ')');
        if open == 0
            && at >= start
            && expression
                .get(at..at + operator.len())
                .is_some_and(|word| word.eq_ignore_ascii_case(operator))
        {
            parts.push(&expression[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&expression[start..]);
    parts
}
