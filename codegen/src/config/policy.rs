//! The config's `[policy]`: what it may say, and the checked form that the server gets.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_spanned::Spanned;
use skillbake_catalog::policy;
use skillbake_catalog::policy::Operation;
use skillbake_judge::{Exceptions, Rulebook};

use super::Invalid;
use super::policy_test::Case;
use super::tier::tier;

type Texts = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub rules_text: Option<Spanned<String>>,
    allow_commands: Option<Texts>,
    rule: Vec<Rule>,
    require: Vec<Requirement>,
    pub test: Vec<Spanned<Case>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    id: Spanned<String>,
    tier: Spanned<serde_json::Value>,
    operations: Option<Spanned<Vec<Operation>>>,
    #[serde(default)]
    paths: Texts,
    #[serde(default)]
    commands: Texts,
    #[serde(default)]
    except_paths: Texts,
    #[serde(default)]
    except_flags: Texts,
    reason: Spanned<String>,
    remediation: Option<String>,
    user_impact: Option<String>,
    technical_impact: Option<String>,
    business_impact: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    when_changed: Spanned<Texts>,
    #[serde(default)]
    also_changed: Texts,
    summary_contains: Option<String>,
    tier: Option<Spanned<serde_json::Value>>,
    reason: Option<String>,
}

impl Policy {
    pub fn compile(&self) -> Result<Rulebook, Invalid> {
        let mut rules: Vec<policy::Rule> = Vec::new();
        let mut exceptions = BTreeMap::new();
        for written in &self.rule {
            let rule = written.compile()?;
            if let Some(conflict) = rules.iter().find_map(|earlier| conflict(earlier, &rule)) {
                return Err(Invalid::at(
                    &written.id,
                    conflict,
                    "merge the two, or give each its own id and ground",
                ));
            }
            if let Some(except) = written.exceptions()? {
                exceptions.insert(rule.id.clone(), except);
            }
            rules.push(rule);
        }
        for case in &self.test {
            Case::question(case)?;
        }
        rules.sort_by_key(|rule| rule.tier);
        let program = |name: &Spanned<String>| match words(name)?.as_slice() {
            [program] => Ok(program.clone()),
            _ => Err(Invalid::at(
                name,
                format!("`{name}` is not one program's name"),
                "list programs here, and forbid some of their uses with a [[policy.rule]]",
            )),
        };
        let policy = policy::Policy {
            rules,
            requirements: self
                .require
                .iter()
                .map(Requirement::compile)
                .collect::<Result<_, _>>()?,
            allow_commands: self
                .allow_commands
                .as_ref()
                .map(|names| names.iter().map(program).collect())
                .transpose()?,
        };
        Ok(Rulebook { policy, exceptions })
    }
}

impl Rule {
    fn exceptions(&self) -> Result<Option<Exceptions>, Invalid> {
        for (key, exceptions, ground_key, ground) in [
            ("except_paths", &self.except_paths, "paths", &self.paths),
            ("except_flags", &self.except_flags, "commands", &self.commands),
        ] {
            if let Some(first) = exceptions.first()
                && ground.is_empty()
            {
                let message = format!("`{key}` does nothing in a rule without `{ground_key}`");
                return Err(Invalid::at(
                    first,
                    message,
                    "remove it, or move it to the rule that it is meant for",
                ));
            }
        }
        for flag in &self.except_flags {
            let name = flag.get_ref().trim_start_matches('-');
            if name.is_empty() || name == flag.get_ref() || name.contains(' ') {
                return Err(Invalid::at(
                    flag,
                    format!("`{flag}` is not one flag"),
                    "write it with its dashes, as in `--dry-run`",
                ));
            }
        }
        if self.except_paths.is_empty() && self.except_flags.is_empty() {
            return Ok(None);
        }
        let flags = self.except_flags.iter().map(|flag| flag.get_ref().clone()).collect();
        Ok(Some(Exceptions { paths: globs(&self.except_paths)?, flags }))
    }

    fn compile(&self) -> Result<policy::Rule, Invalid> {
        let id = &self.id;
        if id.get_ref().is_empty() || id.get_ref().len() > 100 {
            return Err(Invalid::at(
                id,
                "a rule's `id` has 1 to 100 characters",
                "give it a short name",
            ));
        }
        if self.reason.get_ref().trim().is_empty() {
            return Err(Invalid::at(
                &self.reason,
                format!("the rule `{id}` has no reason"),
                "say why, since the agent is told",
            ));
        }
        if self.paths.is_empty() && self.commands.is_empty() {
            return Err(Invalid::at(
                id,
                format!("the rule `{id}` matches nothing"),
                "give it `paths` or `commands`",
            ));
        }
        if let Some(operations) = &self.operations
            && (operations.get_ref().is_empty()
                || (self.paths.is_empty() && !operations.get_ref().contains(&Operation::Execute)))
        {
            let help = "a command's operation is `execute`; leave `operations` out to cover all";
            return Err(Invalid::at(
                operations,
                format!("with these operations, the rule `{id}` matches nothing"),
                help,
            ));
        }
        Ok(policy::Rule {
            id: id.get_ref().clone(),
            tier: tier(&self.tier)?,
            operations: self
                .operations
                .as_ref()
                .map_or(Operation::ALL.into(), |given| given.get_ref().clone()),
            paths: globs(&self.paths)?,
            commands: self.commands.iter().map(words).collect::<Result<_, _>>()?,
            reason: self.reason.get_ref().clone(),
            remediation: self.remediation.clone(),
            impacts: [&self.user_impact, &self.technical_impact, &self.business_impact]
                .map(Option::clone),
        })
    }
}

impl Requirement {
    fn compile(&self) -> Result<policy::Requirement, Invalid> {
        if self.when_changed.get_ref().is_empty()
            || (self.also_changed.is_empty() && self.summary_contains.is_none())
        {
            let help = "give it `when_changed`, and `also_changed` or `summary_contains`";
            return Err(Invalid::at(&self.when_changed, "this requirement asks for nothing", help));
        }
        Ok(policy::Requirement {
            tier: self.tier.as_ref().map_or(Ok(0), tier)?,
            when_changed: globs(self.when_changed.get_ref())?,
            also_changed: globs(&self.also_changed)?,
            summary_contains: self.summary_contains.clone(),
            reason: self.reason.clone(),
        })
    }
}

/// Two rules of one tier contradict each other if they answer the same act differently: no
/// order between them would say which answer holds.
fn conflict(a: &policy::Rule, b: &policy::Rule) -> Option<String> {
    if a.id == b.id {
        return Some(format!("two rules have the id `{}`", a.id));
    }
    let shares_operation = a.operations.iter().any(|operation| b.operations.contains(operation));
    let overlap = |a: &str, b: &str| a.trim_start_matches("**/") == b.trim_start_matches("**/");
    let path = a
        .paths
        .iter()
        .find(|path| shares_operation && b.paths.iter().any(|other| overlap(path, other)))
        .cloned();
    let sorted =
        |words: &Vec<String>| words.iter().cloned().collect::<std::collections::BTreeSet<_>>();
    let command = a
        .commands
        .iter()
        .find(|command| b.commands.iter().any(|other| sorted(other) == sorted(command)));
    let ground = path.or(command.map(|words| words.join(" ")))?;
    let differ = a.tier == b.tier && (&a.reason, &a.remediation) != (&b.reason, &b.remediation);
    differ.then(|| format!("`{}` and `{}` contradict each other: both are tier {} and cover `{ground}`, with different reasons or remedies", a.id, b.id, a.tier))
}

/// As in `.gitignore`, a pattern without a slash matches at any depth.
fn globs(patterns: &Texts) -> Result<Vec<String>, Invalid> {
    let compile = |written: &Spanned<String>| {
        let bad = |cause: String| {
            Invalid::at(
                written,
                format!("`{written}` is not a valid glob: {cause}"),
                "correct the pattern",
            )
        };
        let pattern = written.get_ref().trim().replace('\\', "/").to_lowercase();
        fast_glob::validate(&pattern).map_err(|error| bad(error.to_string()))?;
        if pattern.is_empty()
            || pattern.starts_with('!')
            || pattern.split('/').any(|part| part == "..")
        {
            return Err(bad("it is empty, starts with `!` or holds `..`".into()));
        }
        let stem = skillbake_files::paths::normalise(&pattern);
        let stem = stem.strip_suffix("/**").unwrap_or(&stem);
        Ok(match stem {
            _ if pattern.starts_with('/') => format!("/{stem}"),
            "" | "**" => "**".into(),
            _ if pattern.trim_end_matches('/').contains('/') || stem == "~" => stem.into(),
            _ => format!("**/{stem}"),
        })
    };
    patterns.iter().map(compile).collect()
}

fn words(command: &Spanned<String>) -> Result<Vec<String>, Invalid> {
    let is_operator = |word: &String| word.contains(['|', ';', '&', '>', '<', '`']);
    let words = shlex::split(command.get_ref())
        .filter(|words| !words.is_empty() && !words.iter().any(is_operator));
    let help = "give one program with its flags and operands, such as `git push --force`; chains and pipes are taken apart before they are judged";
    let mut words = words.ok_or_else(|| {
        Invalid::at(command, format!("`{command}` is not one simple command"), help)
    })?;
    words[0] = skillbake_files::paths::program(&words[0]);
    Ok(words)
}
