//! `policy-test`

use std::path::Path;

use skillbake_judge::Project;

use super::{Findings, Rule, Subject, Weight};
use crate::config::policy_test::{Act, Case};

pub static RULE: Rule = Rule {
    id: "policy-test",
    summary: "The policy does not judge a test case as the case expects",
    weight: Weight::Fixed,
    page: r#"
A case in `[[policy.test]]` goes through the same judge as a hook's input, so an edit to the rules
cannot quietly let something through. The project is taken to be `/home/user/project`, and no disk
is read.

```toml
[[policy.test]]
command = "git push -f"
tier = 0                 # but no rule has `git push --force`
```
"#,
};

const HOME: &str = "/home/user";

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let setup = &subject.library.setup;
    let (Some(rulebook), Some(file)) = (&setup.config.compiled_policy, &setup.config_file) else {
        return;
    };
    let root = Path::new(HOME).join("project");
    let mut project = Project::new(&root, &[&root], None);
    project.add_alias(HOME.as_ref(), "~");
    for case in setup.config.policy_tests() {
        let question = Case::question(case).expect("it was checked when the config was read");
        let (ruling, act) = match question.act {
            Act::Command(shell, command) => {
                (rulebook.command(&project, shell, ".", command), format!("`{command}`"))
            }
            Act::File(operation, path) => (
                rulebook.operation(&project, operation, path),
                format!("`{} {path}`", operation.name()),
            ),
        };
        let tier = ruling.as_ref().map(|ruling| ruling.tier);
        let rule = ruling.as_ref().map(|ruling| ruling.ground.id());
        if tier != question.tier || (question.rule.is_some() && rule != question.rule) {
            let (found, expected) =
                (described(tier, rule), described(question.tier, question.rule));
            let message =
                format!("the policy gives {found} for {act}, and the test expects {expected}");
            findings.add(
                file.at(case.span()),
                message,
                "correct the rules or, if they are right, the test",
            );
        }
    }
}

fn described(tier: Option<u8>, rule: Option<&str>) -> String {
    let tier = tier.map_or("no tier".into(), |tier| format!("tier {tier}"));
    match rule {
        Some(rule) => format!("{tier} by `{rule}`"),
        None => tier,
    }
}
