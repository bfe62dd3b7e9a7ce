//! What `skillbake eval` found, as its file and a server's manifest have it.

use serde::{Deserialize, Serialize};

use crate::lock::Lock;

/// A difference that chance gives more often than this does not tell two sides apart.
const SIGNIFICANT: f64 = 0.05;
const SHORT_DIGEST: usize = "sha256:".len() + 12;

/// One skill's result in one client.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Summary {
    /// Its name.
    pub skill: String,
    /// Its digest at the time, as in the lock file.
    pub digest: String,
    /// A client's name, or `command`.
    pub client: String,
    /// The day, in UTC.
    pub date: String,
    /// The commit that the other side's library was from. Without one, that side had no skills.
    pub against: Option<String>,
    /// The runs with the skill as it is.
    pub with: Score,
    /// The runs of the other side.
    pub other: Score,
    /// How many cases did not pass in most of their runs.
    pub failed_cases: u32,
    /// Whether a model graded any of it.
    pub model_graded: bool,
}

/// One side's runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Score {
    /// The runs that passed, of the cases that both sides have a result for.
    pub passed: u32,
    /// Those that failed.
    pub failed: u32,
    /// The runs that crashed, timed out or got no grade.
    pub unfinished: u32,
    /// The runs that should have loaded the skill.
    pub chances: u32,
    /// Those that did.
    pub loaded: u32,
    /// The mean time of a run that passed or failed.
    pub milliseconds: u64,
}

impl Score {
    /// How many runs passed or failed.
    pub fn judged(self) -> u64 {
        u64::from(self.passed) + u64::from(self.failed)
    }

    /// The share of those that passed, in percent.
    pub fn rate(self) -> Option<f64> {
        if self.judged() == 0 {
            None
        } else {
            Some(100.0 * f64::from(self.passed) / self.judged() as f64)
        }
    }
}

impl Summary {
    /// The percentage points by which the skill passes more often than the other side.
    pub fn difference(&self) -> Option<f64> {
        Some(self.with.rate()? - self.other.rate()?)
    }

    /// Whether the runs are enough to put the difference down to the skill, by Fisher's exact test.
    pub fn is_significant(&self) -> bool {
        /// It bounds the work on a file that somebody has edited.
        const MAX_RUNS: u64 = 100_000;

        let (ours, theirs) = (self.with.judged(), self.other.judged());
        if ours + theirs > MAX_RUNS {
            return false;
        }
        let passed = u64::from(self.with.passed) + u64::from(self.other.passed);
        let mut log_factorials = vec![0.0];
        for n in 1..=ours + theirs {
            log_factorials.push(log_factorials[n as usize - 1] + (n as f64).ln());
        }
        let log_ways = |n: u64, k: u64| {
            log_factorials[n as usize]
                - log_factorials[k as usize]
                - log_factorials[(n - k) as usize]
        };
        let chance = |own: u64| {
            (log_ways(ours, own) + log_ways(theirs, passed - own) - log_ways(ours + theirs, passed))
                .exp()
        };
        // Equal chances must count, whatever their rounding.
        let seen = chance(self.with.passed.into()) * (1.0 + 1e-9);
        let possible = passed.saturating_sub(theirs)..=passed.min(ours);
        possible.map(chance).filter(|it| *it <= seen).sum::<f64>() < SIGNIFICANT
    }

    /// Whether the skill has changed since.
    pub fn is_stale(&self, lock: &Lock) -> bool {
        lock.entry(&self.skill).is_none_or(|entry| entry.digest != self.digest)
    }

    /// What the other side was, for the end of a sentence.
    pub fn other_side(&self) -> String {
        match &self.against {
            Some(commit) => format!("at {commit:.12}"),
            None => "without skills".into(),
        }
    }

    /// All of it in a line.
    pub fn describe(&self, lock: &Lock) -> String {
        let Self { digest, client, date, with, other, .. } = self;
        let mut line = format!(
            "{client} on {date} passed {} of {} runs, and {} of {} {}; loaded in {} of {}",
            with.passed,
            with.judged(),
            other.passed,
            other.judged(),
            self.other_side(),
            with.loaded,
            with.chances
        );
        if self.model_graded {
            line += "; model-graded";
        }
        if !self.is_significant() {
            line += "; too few runs to tell the sides apart";
        }
        if self.is_stale(lock) {
            return format!("stale, of {digest:.SHORT_DIGEST$}: {line}");
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::{Score, Summary};

    #[test]
    fn two_sides_are_told_apart_where_fishers_test_gives_under_five_percent() {
        // The chances are 0.1, 0.029, 0.023, 0.070, 1 and 0.0028.
        for (with, other, is_significant) in [
            ([3, 0], [0, 3], false),
            ([0, 4], [4, 0], true),
            ([8, 2], [2, 8], true),
            ([8, 2], [3, 7], false),
            ([0, 0], [0, 0], false),
            ([1, 9], [11, 3], true),
        ] {
            let score = |[passed, failed]: [u32; 2]| Score { passed, failed, ..Score::default() };
            let summary = Summary {
                skill: String::new(),
                digest: String::new(),
                client: String::new(),
                date: String::new(),
                against: None,
                with: score(with),
                other: score(other),
                failed_cases: 0,
                model_graded: false,
            };
            assert_eq!(summary.is_significant(), is_significant, "{with:?} {other:?}");
        }
    }
}
