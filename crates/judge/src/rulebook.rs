//! Holds an act against a policy's rules, and finds the strictest that it breaks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skillbake_catalog::policy::{Operation, Policy, Rule};

use super::braces;
use super::commands::{self, Given};
use super::place::{Place, Reach};
use super::project::Project;
use super::reader::{Run, Touch};
use super::shells::{self, Shell};

/// A policy, with what its rules let pass.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Rulebook {
    #[serde(flatten)]
    pub policy: Policy,
    /// By the id of their rule.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub exceptions: BTreeMap<String, Exceptions>,
}

/// What one rule lets pass.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Exceptions {
    /// Globs, as in [`Rule::paths`].
    pub paths: Vec<String>,
    pub flags: Vec<String>,
}

/// Why an act has its tier.
pub struct Ruling<'r> {
    pub tier: u8,
    pub ground: Ground<'r>,
    /// The act, in words. They quote the agent, and may hold a secret.
    pub act: String,
}

#[derive(Clone)]
pub enum Ground<'r> {
    Rule(&'r Rule),
    Outside,
    /// This program is not among those allowed.
    Unlisted(String),
    /// The command cannot be judged, for this reason.
    Unclear(&'static str),
}

impl Ground<'_> {
    /// The name of the rule, which may be a built-in one.
    pub fn id(&self) -> &str {
        match self {
            Self::Rule(rule) => &rule.id,
            Self::Outside => "outside-root",
            Self::Unlisted(_) => "allow-commands",
            Self::Unclear(_) => "unparsed-command",
        }
    }
}

/// The ruling of the lowest tier so far, and of equals the first.
#[derive(Default)]
struct Strictest<'r>(Option<Ruling<'r>>);

impl<'r> Strictest<'r> {
    fn consider(&mut self, tier: u8, ground: Ground<'r>, act: impl Fn() -> String) {
        if self.0.as_ref().is_none_or(|ruling| tier < ruling.tier) {
            self.0 = Some(Ruling { tier, ground, act: act() });
        }
    }
}

impl Rulebook {
    pub fn operation(
        &self,
        project: &Project,
        operation: Operation,
        path: &str,
    ) -> Option<Ruling<'_>> {
        let mut strictest = Strictest::default();
        self.touch(
            project,
            &Touch::new(operation, path.into(), &project.cwd),
            false,
            &mut strictest,
        );
        strictest.0
    }

    /// Judges reading the files in a folder that a list of globs matches.
    pub fn search(
        &self,
        project: &Project,
        folder: Option<&str>,
        globs: &str,
    ) -> Option<Ruling<'_>> {
        let mut strictest = Strictest::default();
        let Some(branches) = braces::expand_list(globs) else {
            strictest.consider(1, Ground::Unclear(braces::TOO_MANY), || "search the files".into());
            return strictest.0;
        };
        for branch in branches {
            let path = match folder {
                Some(folder) => format!("{folder:.4096}/{branch}"),
                None => branch,
            };
            self.touch(
                project,
                &Touch::new(Operation::Read, path, &project.cwd),
                true,
                &mut strictest,
            );
        }
        strictest.0
    }

    /// `folder` is where the command starts, from the project's working folder.
    pub fn command(
        &self,
        project: &Project,
        shell: Shell,
        folder: &str,
        command: &str,
    ) -> Option<Ruling<'_>> {
        let script = shells::read(project, shell, folder, command);
        let mut strictest = Strictest::default();
        for run in &script.runs {
            self.run(project, run, &mut strictest);
        }
        for touch in &script.touches {
            self.touch(project, touch, true, &mut strictest);
        }
        if let Some(cause) = script.unclear {
            strictest.consider(1, Ground::Unclear(cause), || "run the command".into());
        }
        strictest.0
    }

    /// The tier-0 rule that a sentence runs into, by a command in it or a path that it names.
    pub fn blocks_mention(&self, project: &Project, text: &str) -> Option<&Rule> {
        let words: Vec<String> = text.split_whitespace().map(without_punctuation).collect();
        let is_mentioned = |rule: &Rule, at: usize| {
            let word = &words[at];
            if rule.commands.iter().any(|pattern| pattern[0].eq_ignore_ascii_case(word)) {
                let run = Run::new(word.to_lowercase(), &words[at + 1..], &project.cwd);
                if self.covers_run(rule, &Given::new(project, &run)) {
                    return true;
                }
            }
            let reach = Reach { recursive: false, expands: false };
            word.contains(['/', '.'])
                && self.covers_place(rule, &project.place(&project.cwd, word), reach)
        };
        let mut blocking = self.policy.rules.iter().filter(|rule| rule.tier == 0);
        blocking.find(|rule| (0..words.len()).any(|at| is_mentioned(rule, at)))
    }

    pub fn has_blocking_rule(&self) -> bool {
        self.policy.rules.iter().any(|rule| rule.tier == 0)
    }

    fn run<'r>(&'r self, project: &Project, run: &Run, strictest: &mut Strictest<'r>) {
        let act =
            || format!("run `{}`", format!("{} {}", run.program, run.args.join(" ")).trim_end());
        let given = Given::new(project, run);
        if let Some(rule) = self.policy.rules.iter().find(|rule| self.covers_run(rule, &given)) {
            strictest.consider(rule.tier, Ground::Rule(rule), act);
        }
        if let Some(allowed) = &self.policy.allow_commands
            && !allowed.contains(&run.program)
            && commands::needs_allowance(run)
        {
            strictest.consider(1, Ground::Unlisted(run.program.clone()), act);
        }
    }

    /// `expands` is whether a shell will read `*` in the path as a pattern.
    fn touch<'r>(
        &'r self,
        project: &Project,
        touch: &Touch,
        expands: bool,
        strictest: &mut Strictest<'r>,
    ) {
        let &Touch { operation, ref path, ref cwd, recursive } = touch;
        let place = project.place(cwd, path);
        let act = || format!("{} `{path}`", operation.name());
        let covers = |rule: &&Rule| {
            rule.operations.contains(&operation)
                && self.covers_place(rule, &place, Reach { recursive, expands })
        };
        if let Some(rule) = self.policy.rules.iter().find(covers) {
            strictest.consider(rule.tier, Ground::Rule(rule), act);
        }
        if place.inside.is_none() {
            let changes = matches!(operation, Operation::Write | Operation::Delete);
            let tier = if changes && !place.is_scratch { 1 } else { 3 };
            strictest.consider(tier, Ground::Outside, act);
        }
    }

    fn covers_run(&self, rule: &Rule, given: &Given<'_>) -> bool {
        let is_exempt = |except: &Exceptions| except.flags.iter().any(|flag| given.turns_on(flag));
        rule.commands.iter().any(|pattern| given.matches(pattern))
            && !self.exceptions.get(&rule.id).is_some_and(is_exempt)
    }

    fn covers_place(&self, rule: &Rule, place: &Place, reach: Reach) -> bool {
        let exempt = self.exceptions.get(&rule.id).map_or(&[][..], |except| &except.paths);
        place.is_covered(&rule.paths, exempt, reach)
    }
}

fn without_punctuation(word: &str) -> String {
    let word = word.trim_start_matches(['`', '"', '\'', '(']);
    let word = word.trim_end_matches(['`', '"', '\'', ')', ',', ';', ':']);
    match word.strip_suffix('.') {
        Some(rest) if rest.len() > 1 => rest.into(),
        _ => word.into(),
    }
}
