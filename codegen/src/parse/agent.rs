//! An agent file: a role, read as a skill whose dependencies are the skills it is bound to.

use skillbake_tables::catalog::GoalSettings;

use super::document::Document;
use super::skill::{Outside, Skill, references};
use crate::discover::Folder;

pub struct Agent {
    pub goals: Option<GoalSettings>,
    /// Each key whose value means nothing, with what it takes.
    pub invalid: Vec<(&'static str, &'static str)>,
}

pub fn new(file: Folder, document: Document, outside: Outside<'_>) -> Skill {
    let mut skill = Skill::new(file, document, outside);
    for key in ["skills", "skillNames", "skill_names"] {
        skill.dependencies.extend(references(&skill.entry.source, &skill.document, key));
    }
    skill.phases.clear();
    skill.category.clear();
    skill.agent = Some(settings(&skill));
    skill
}

fn settings(skill: &Skill) -> Agent {
    let frontmatter = &skill.document.frontmatter;
    let mut invalid = Vec::new();
    let mut setting =
        |key: &'static str, expected: &'static str, is_valid: &dyn Fn(&str) -> bool| {
            frontmatter.values(key).next()?;
            let value = frontmatter.text(skill.text(), key).filter(|value| is_valid(value));
            invalid.extend(value.is_none().then_some((key, expected)));
            value
        };
    let framework =
        setting("decisionFramework", "`rule_based`, `programmatic` or `hybrid`", &|value| {
            ["rule_based", "programmatic", "hybrid"].contains(&value)
        });
    let risk_tolerance =
        setting("riskTolerance", "`conservative`, `moderate` or `aggressive`", &|value| {
            ["conservative", "moderate", "aggressive"].contains(&value)
        });
    let max_concurrent = setting("maxConcurrentGoals", "a whole number from 1 to 50", &|value| {
        value.parse().is_ok_and(|count: usize| (1..=50).contains(&count))
    });
    let learning = setting("learningEnabled", "`true` or `false`", &|value| {
        value.to_lowercase().parse::<bool>().is_ok()
    });
    let goals = framework.map(|framework| GoalSettings {
        framework,
        risk_tolerance: risk_tolerance.unwrap_or("moderate".into()),
        max_concurrent: max_concurrent.and_then(|count| count.parse().ok()).unwrap_or(10),
        learning: learning.is_none_or(|value| value.eq_ignore_ascii_case("true")),
        specializations: frontmatter.list("specializations"),
    });
    Agent { goals, invalid }
}
