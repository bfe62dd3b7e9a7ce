//! What came of one skill's runs.

use serde::Serialize;
use skillbake_catalog::evals::{Score, Summary};

use super::case::Case;
use crate::library::evals::{Key, Run};

/// One case's runs on one side.
pub struct Runs {
    pub key: Key,
    /// Those that were kept from earlier come first.
    pub finished: Vec<Run>,
    /// Why each of the others gave no result.
    pub unfinished: Vec<String>,
    /// The last answer that failed, if it was given just now.
    pub failed_answer: Option<String>,
}

/// One case, with the runs of the skill as it is, and those of the other side.
pub struct Compared {
    pub case: Case,
    pub sides: [Runs; 2],
}

#[derive(Serialize)]
pub struct Report {
    pub skills: Vec<SkillReport>,
}

/// Serialised, it is `--format json`. No string in it holds a secret.
#[derive(Serialize)]
pub struct SkillReport {
    #[serde(flatten)]
    pub summary: Summary,
    pub verdict: Verdict,
    /// In percentage points.
    pub difference: Option<f64>,
    pub too_few_runs: bool,
    /// Whether the other side has this very version of the skill.
    pub unchanged: bool,
    pub cases: Vec<CaseReport>,
}

#[derive(Serialize)]
pub struct CaseReport {
    pub name: String,
    pub with: Score,
    pub other: Score,
    /// The checks that a run with the skill failed.
    pub unmet: Vec<String>,
    pub failed_answer: Option<String>,
    /// Why runs gave no result, each reason once.
    pub unfinished: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Worse,
    Fails,
    NoResult,
    NeverLoaded,
    Better,
    Same,
}

impl Compared {
    /// A side's last runs, as many as both sides have, so that the case weighs the same on each.
    fn paired_runs(&self, side: usize) -> &[Run] {
        let both = self.sides[0].finished.len().min(self.sides[1].finished.len());
        let runs = &self.sides[side].finished;
        &runs[runs.len() - both..]
    }
}

impl SkillReport {
    /// `summary` has no scores yet. `printable` makes an author's or an agent's text fit to show.
    pub fn of(
        mut summary: Summary,
        cases: &[Compared],
        printable: impl Fn(&str) -> String,
    ) -> Self {
        [summary.with, summary.other] = [0, 1].map(|side| {
            let paired = Vec::from_iter(cases.iter().flat_map(|case| case.paired_runs(side)));
            let passed = paired.iter().filter(|run| run.unmet.is_empty()).count() as u32;
            Score { passed, failed: paired.len() as u32 - passed, ..score(cases, side) }
        });
        let reports = Vec::from_iter(cases.iter().map(|it| CaseReport::of(it, &printable)));
        summary.failed_cases = reports.iter().filter(|it| it.has_failed()).count() as u32;
        summary.model_graded = cases.iter().any(|it| it.case.is_model_graded());
        let difference = summary.difference();
        let verdict = match difference {
            Some(points) if points < 0.0 => Verdict::Worse,
            _ if summary.failed_cases > 0 => Verdict::Fails,
            None => Verdict::NoResult,
            _ if summary.with.loaded == 0 && summary.with.chances > 0 => Verdict::NeverLoaded,
            Some(points) if points > 0.0 => Verdict::Better,
            Some(_) => Verdict::Same,
        };
        let unchanged = cases.iter().all(|it| it.sides[0].key == it.sides[1].key);
        Self {
            too_few_runs: !summary.is_significant(),
            summary,
            verdict,
            difference,
            unchanged,
            cases: reports,
        }
    }
}

impl CaseReport {
    fn of(compared: &Compared, printable: impl Fn(&str) -> String) -> Self {
        let Compared { case, sides } = compared;
        let is_unmet = |at: &usize| sides[0].finished.iter().any(|run| run.unmet.contains(at));
        let unmet = (0..case.checks.len())
            .filter(is_unmet)
            .map(|at| printable(&case.checks[at].to_string()));
        let mut unfinished =
            Vec::from_iter(sides.iter().flat_map(|side| &side.unfinished).map(|it| printable(it)));
        unfinished.sort();
        unfinished.dedup();
        Self {
            name: printable(&case.name),
            with: score([compared], 0),
            other: score([compared], 1),
            unmet: unmet.collect(),
            failed_answer: sides[0].failed_answer.as_deref().map(&printable),
            unfinished,
        }
    }

    /// A case passes if most of its runs do.
    pub fn has_failed(&self) -> bool {
        self.with.failed > 0 && self.with.failed >= self.with.passed
    }
}

fn score<'c>(cases: impl IntoIterator<Item = &'c Compared>, side: usize) -> Score {
    let mut score = Score::default();
    for Compared { case, sides } in cases {
        let Runs { key, finished, unfinished, .. } = &sides[side];
        score.unfinished += unfinished.len() as u32;
        for run in finished {
            *(if run.unmet.is_empty() { &mut score.passed } else { &mut score.failed }) += 1;
            score.milliseconds = score.milliseconds.saturating_add(run.milliseconds);
            if case.wants_the_skill() && key.served.is_some() {
                score.chances += 1;
                score.loaded += u32::from(run.loaded);
            }
        }
    }
    score.milliseconds /= score.judged().max(1);
    score
}
