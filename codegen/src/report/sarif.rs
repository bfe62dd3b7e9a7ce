//! A report as SARIF 2.1.0, for code scanning.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use skillbake_files::digest::Digest;
use skillbake_text::{one_line, shorten};

use crate::check::RULES;
use crate::library::diagnostic::{Diagnostic, Report};
use crate::library::rule::Rule;

const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The log of one run.
pub fn render(report: &Report) -> Value {
    let mut seen = HashMap::new();
    let results: Vec<_> =
        report.diagnostics.iter().map(|found| result(found, line_hash(found, &mut seen))).collect();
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
            "results": results,
        }],
    })
}

/// What GitHub follows an alert by: the same while the line moves, and counted among its likes.
fn line_hash(diagnostic: &Diagnostic, seen: &mut HashMap<String, usize>) -> String {
    let text = diagnostic.excerpt.as_ref().map_or(&diagnostic.message, |excerpt| &excerpt.text);
    let hash = Digest::of_json(&(diagnostic.rule, &diagnostic.path, one_line(text))).hex()[..16]
        .to_owned();
    let count = seen.entry(hash.clone()).or_default();
    *count += 1;
    format!("{hash}:{count}")
}

fn rule(rule: &Rule) -> Value {
    /// GitHub's limit is 1,024.
    const MAX_DESCRIPTION: usize = 1000;

    let opening =
        rule.page.trim().split("\n\n").next().filter(|first| !first.starts_with(['`', '|']));
    let description = one_line(&format!("{}. {}", rule.summary, opening.unwrap_or_default()));
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": shorten(&description, MAX_DESCRIPTION)},
        "help": {"text": rule.page.trim(), "markdown": rule.page.trim()},
    })
}

fn result(diagnostic: &Diagnostic, line_hash: String) -> Value {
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
            "region": {
                "startLine": diagnostic.line,
                "startColumn": diagnostic.column,
                "endLine": diagnostic.line,
                "endColumn": diagnostic.end_column,
            },
        }}],
        "partialFingerprints": {"primaryLocationLineHash": line_hash},
    });
    if let Some(fingerprint) = &diagnostic.fingerprint {
        let kind = if diagnostic.rule.contains("secret") { "secret/v1" } else { "waiver/v1" };
        result["partialFingerprints"][kind] = json!(fingerprint);
    }
    result
}
