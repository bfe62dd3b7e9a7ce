//! A report as SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Diagnostic, Report};
use crate::check::RULES;
use crate::rule::Rule;

const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The log of one run.
pub fn render(report: &Report) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "skillbake",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().copied().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": report.diagnostics.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.page.trim(), "markdown": rule.page.trim()},
    })
}

fn result(diagnostic: &Diagnostic) -> Value {
    let scheme = if diagnostic.path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&diagnostic.path, NOT_IN_PATH));
    // In a message, brackets can make a link and braces a placeholder.
    let text = format!("{}\nhelp: {}", diagnostic.message, diagnostic.help);
    let text = text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    let mut result = json!({
        "ruleId": diagnostic.rule,
        "level": diagnostic.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": diagnostic.line, "startColumn": diagnostic.column},
        }}],
    });
    if let Some(fingerprint) = &diagnostic.fingerprint {
        result["partialFingerprints"] = json!({"secret/v1": fingerprint});
    }
    result
}
