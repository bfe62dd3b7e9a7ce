//! The settings of an agent file.

use skillbake_catalog::goals::{Framework, RiskTolerance, Settings};

use crate::library::flag;
use crate::syntax::frontmatter::Frontmatter;

pub struct Agent {
    pub goals: Option<Settings>,
    /// Each key whose value means nothing, with what it takes.
    pub invalid: Vec<(&'static str, &'static str)>,
}

struct Reader<'r> {
    frontmatter: &'r Frontmatter,
    text: &'r str,
    invalid: Vec<(&'static str, &'static str)>,
}

impl Agent {
    pub fn of(frontmatter: &Frontmatter, text: &str) -> Self {
        let mut reader = Reader { frontmatter, text, invalid: Vec::new() };
        let framework = reader.setting(
            "decisionFramework",
            "`rule_based`, `programmatic` or `hybrid`",
            Framework::named,
        );
        let risk_tolerance = reader.setting(
            "riskTolerance",
            "`conservative`, `moderate` or `aggressive`",
            RiskTolerance::named,
        );
        let max_concurrent =
            reader.setting("maxConcurrentGoals", "a whole number from 1 to 50", |value| {
                value.parse().ok().filter(|count| (1..=50).contains(count))
            });
        let learning = reader.setting("learningEnabled", flag::EXPECTED, flag::of_text);
        let goals = framework.map(|framework| Settings {
            framework,
            risk_tolerance: risk_tolerance.unwrap_or_default(),
            max_concurrent: max_concurrent.unwrap_or(10),
            learning: learning.unwrap_or(true),
            specializations: frontmatter.list("specializations"),
        });
        Self { goals, invalid: reader.invalid }
    }
}

impl Reader<'_> {
    fn setting<T>(
        &mut self,
        key: &'static str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        self.frontmatter.values(key).next()?;
        let value = self.frontmatter.text(self.text, key).and_then(|value| parse(&value));
        if value.is_none() {
            self.invalid.push((key, expected));
        }
        value
    }
}
