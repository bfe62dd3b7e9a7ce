//! A report for people, in the manner of rustc.

use std::collections::BTreeMap;
use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
pub use skillbake_text::counted;

use crate::library::diagnostic::Severity;
use crate::library::diagnostic::{Diagnostic, Report};

const MAX_LEFT_OUT: usize = 20;

/// How much is said of the warnings of form in added skills.
#[derive(Clone, Copy, PartialEq)]
pub enum AddedForm {
    InFull,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command sums up"))]
    SummedUp,
}

/// The diagnostics, what was left out, and the summary.
pub fn render(report: &Report, added_form: AddedForm, color: bool) -> String {
    let mut out = String::new();
    let mut summed = BTreeMap::<_, usize>::new();
    for found in &report.diagnostics {
        let is_minor = found.is_of_added_form && found.severity == Severity::Warning;
        if is_minor && added_form != AddedForm::InFull {
            *summed.entry(found.rule).or_default() += 1;
        } else {
            out += &(diagnostic(found, color) + "\n\n");
        }
    }
    for (rule, count) in &summed {
        let _ = writeln!(out, "warning[{rule}]: {} in added skills", counted(*count, "finding"));
    }
    if !summed.is_empty() {
        out += "  = help: these are for the skills' authors to mend; `--verbose` shows each\n\n";
    }
    for left_out in report.left_out.iter().take(MAX_LEFT_OUT) {
        let _ = writeln!(out, "left out: {} ({})", left_out.path, left_out.reason);
    }
    if report.left_out.len() > MAX_LEFT_OUT {
        let more = report.left_out.len() - MAX_LEFT_OUT;
        let _ = writeln!(out, "left out: {more} more, which `--format json` lists");
    }
    out + &summary(report) + "\n"
}

/// One diagnostic, with its excerpt.
pub fn diagnostic(diagnostic: &Diagnostic, color: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => annotate_snippets::Level::ERROR,
        Severity::Warning => annotate_snippets::Level::WARNING,
        Severity::Note => annotate_snippets::Level::NOTE,
    };
    let group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.rule));
    let group = match &diagnostic.excerpt {
        Some(excerpt) => {
            let label = Some(excerpt.label).filter(|label| !label.is_empty());
            let mark = AnnotationKind::Primary.span(excerpt.marked.clone()).label(label);
            let line = Snippet::source(&excerpt.text).line_start(diagnostic.line);
            group.element(line.path(&diagnostic.path).annotation(mark))
        }
        None => group.element(Origin::path(&diagnostic.path)),
    };
    let group = group.element(annotate_snippets::Level::HELP.message(&diagnostic.help));
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    let rendered = renderer.render(&[group]);
    let Some(excerpt) = &diagnostic.excerpt else { return rendered };
    // The renderer counts columns in the excerpt, which masking and shortening have shifted.
    let at = |column: usize| format!("{}:{}:{column}\n", diagnostic.path, diagnostic.line);
    let shifted = excerpt.text[..excerpt.marked.start].chars().count() + 1;
    rendered.replacen(&at(shifted), &at(diagnostic.column), 1)
}

/// The verdict and the library's figures, on one line.
pub fn summary(report: &Report) -> String {
    let summary = &report.summary;
    let (errors, warnings) = (report.count(Severity::Error), report.count(Severity::Warning));
    let mut line = format!("{}: ", if summary.passed { "passed" } else { "failed" });
    line += &counted(report.skills.len(), "skill");
    if !report.agents.is_empty() {
        line += &format!(", {}", counted(report.agents.len(), "agent"));
    }
    let _ = write!(
        line,
        ", {}, {}; tools/list ({} mode) is about {}; {}, {}",
        counted(summary.files, "file"),
        skillbake_text::size(summary.bytes),
        summary.tools,
        counted(summary.listing_tokens, "token"),
        counted(errors, "error"),
        counted(warnings, "warning"),
    );
    let notes = report.notes().count();
    if notes > 0 {
        let _ = write!(line, ", {}", counted(notes, "note"));
    }
    if summary.waived > 0 {
        let _ = write!(line, ", {} waived", summary.waived);
    }
    if !summary.passed && errors == 0 {
        line += " (denied by --deny-warnings)";
    }
    line
}
