//! A report as GitHub Actions workflow commands, which become annotations on a pull request.

use super::text;
use crate::library::diagnostic::Severity;
use crate::library::diagnostic::{Diagnostic, Report};

/// One command a diagnostic, then the summary.
pub fn render(report: &Report) -> String {
    report.diagnostics.iter().map(command).collect::<String>() + &text::summary(report) + "\n"
}

fn command(diagnostic: &Diagnostic) -> String {
    let Diagnostic { rule, severity, path, line, column, message, help, .. } = diagnostic;
    let file = escape(path).replace(':', "%3A").replace(',', "%2C");
    let body = escape(&format!("{message}\nhelp: {help}"));
    let command = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    format!("::{command} file={file},line={line},col={column},title={rule}::{body}\n")
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
