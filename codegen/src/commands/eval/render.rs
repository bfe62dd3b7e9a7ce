//! A report as text, as Markdown in which all that a case or an agent wrote is code, and as JSON.

use std::fmt::Write;

use skillbake_catalog::evals::Score;
use skillbake_exit::ExitStatus;
use skillbake_text::invisible::spelled_out;
use skillbake_text::{code_span, counted};

use super::report::{CaseReport, Report, SkillReport, Verdict};

/// The cases that are shown for each skill. The JSON has all.
const MAX_CASES: usize = 5;

impl Report {
    /// A skill that nothing is known of is no success.
    pub fn status(&self) -> ExitStatus {
        let has = |verdict| self.skills.iter().any(|skill| skill.verdict == verdict);
        if has(Verdict::Worse) || has(Verdict::Fails) {
            ExitStatus::Failure
        } else if has(Verdict::NoResult) {
            ExitStatus::Error
        } else {
            ExitStatus::Success
        }
    }

    pub fn to_text(&self) -> String {
        let mut out = String::new();
        for skill in &self.skills {
            let [name, verdict, loaded, with, other, difference] = skill.cells();
            let _ = writeln!(
                out,
                "{name}: {verdict}\n  loaded: {loaded}\n  passed: {with} as it is\n          {other} {}\n  difference: {difference}",
                skill.summary.other_side()
            );
            out.extend(skill.notes(str::to_owned).iter().map(|note| format!("  {note}\n")));
        }
        out
    }

    pub fn to_markdown(&self) -> String {
        let Some(first) = self.skills.first().map(|skill| &skill.summary) else {
            return String::new();
        };
        let mut out = format!(
            "## Evals in {}\n\n| Skill | Verdict | Loaded | Passed as it is | Passed {} | Difference |\n|---|---|---|---|---|---|\n",
            first.client,
            first.other_side()
        );
        out.extend(self.skills.iter().map(|skill| format!("| {} |\n", skill.cells().join(" | "))));
        for skill in &self.skills {
            let notes = skill.notes(code_span);
            if !notes.is_empty() {
                let _ = write!(out, "\n### {}\n\n", skill.summary.skill);
                out.extend(notes.iter().map(|note| format!("- {note}\n")));
            }
        }
        out
    }

    pub fn to_json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("a report has only strings for keys");
        spelled_out(&json).into_owned() + "\n"
    }
}

impl SkillReport {
    fn cells(&self) -> [String; 6] {
        let summary = &self.summary;
        let mut verdict = match self.verdict {
            Verdict::Worse if self.too_few_runs => "may do worse".into(),
            Verdict::Worse => "does worse".into(),
            Verdict::Fails => {
                format!("fails {} of {}", summary.failed_cases, counted(self.cases.len(), "case"))
            }
            Verdict::NoResult => "no result".into(),
            Verdict::NeverLoaded => "was never loaded".into(),
            Verdict::Better if self.too_few_runs => "may do better".into(),
            Verdict::Better => "does better".into(),
            Verdict::Same => "shows no difference".to_owned(),
        };
        if self.verdict != Verdict::NeverLoaded
            && summary.with.loaded == 0
            && summary.with.chances > 0
        {
            verdict += ", and was never loaded";
        }
        if summary.model_graded {
            verdict += " (model-graded)";
        }
        [
            summary.skill.clone(),
            verdict,
            format!("{} of {}", summary.with.loaded, counted(summary.with.chances as usize, "run")),
            passes(summary.with),
            passes(summary.other),
            self.difference.map_or("none known".into(), |points| {
                format!("{points:+.0} points").replace("+0 ", "0 ")
            }),
        ]
    }

    /// `quote` sets off the text of a case or of an agent.
    fn notes(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
        let mut notes = Vec::new();
        if self.unchanged {
            notes.push("it has not changed since then, so both sides are the same runs".into());
        } else if self.too_few_runs && self.difference.is_some() {
            notes.push("too few runs to tell the sides apart; --runs makes more".into());
        }
        let unfinished = self.summary.with.unfinished + self.summary.other.unfinished;
        if unfinished > 0 {
            notes.push(format!(
                "{} neither passed nor failed, and will be made again",
                counted(unfinished as usize, "run")
            ));
        }
        let has_trouble =
            |case: &&CaseReport| !case.unmet.is_empty() || !case.unfinished.is_empty();
        let troubled = Vec::from_iter(self.cases.iter().filter(has_trouble));
        for case in troubled.iter().take(MAX_CASES) {
            let start = format!("case {}", quote(&case.name));
            if let Some(first) = case.unmet.first() {
                let more = if case.unmet.len() > 1 {
                    format!(", and {} more", case.unmet.len() - 1)
                } else {
                    String::new()
                };
                notes.push(format!(
                    "{start} failed {} of {}: {}{more}",
                    case.with.failed,
                    case.with.judged(),
                    quote(first)
                ));
            }
            notes.extend(
                case.failed_answer.iter().map(|it| format!("{start} was answered: {}", quote(it))),
            );
            notes.extend(
                case.unfinished.first().map(|cause| format!("{start}: a run {}", quote(cause))),
            );
        }
        if troubled.len() > MAX_CASES {
            notes.push(format!(
                "and {}, which --format json has",
                counted(troubled.len() - MAX_CASES, "more case")
            ));
        }
        notes
    }
}

fn passes(score: Score) -> String {
    let Some(rate) = score.rate() else { return "no run".into() };
    let seconds = score.milliseconds as f64 / 1000.0;
    format!("{} of {} ({rate:.0}%, {seconds:.1} s a run)", score.passed, score.judged())
}
