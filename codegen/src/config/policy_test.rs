//! The config's `[[policy.test]]`: an act, and the tier that the policy should give it.

use serde::Deserialize;
use serde_spanned::Spanned;
use skillbake_catalog::policy::Operation;
use skillbake_judge::Shell;

use super::Invalid;
use super::tier::tier;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    command: Option<String>,
    shell: Option<ShellName>,
    operation: Option<Operation>,
    path: Option<String>,
    tier: Spanned<serde_json::Value>,
    rule: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ShellName {
    Bash,
    PowerShell,
}

/// A case that makes sense.
pub struct Question<'c> {
    pub act: Act<'c>,
    /// `None` if no rule should apply.
    pub tier: Option<u8>,
    /// The rule that should decide, if the case says.
    pub rule: Option<&'c str>,
}

pub enum Act<'c> {
    Command(Shell, &'c str),
    File(Operation, &'c str),
}

impl Case {
    pub fn question(written: &Spanned<Self>) -> Result<Question<'_>, Invalid> {
        let case = written.get_ref();
        let act = match (&case.command, case.shell, case.operation, &case.path) {
            (Some(command), Some(ShellName::PowerShell), None, None) => {
                Act::Command(Shell::PowerShell, command)
            }
            (Some(command), None | Some(ShellName::Bash), None, None) => {
                Act::Command(Shell::Bash, command)
            }
            (None, None, Some(operation), Some(path)) => Act::File(operation, path),
            _ => {
                let help = "give it a `command`, or else an `operation` and a `path`";
                return Err(Invalid::at(written, "this test does not name one act", help));
            }
        };
        let tier = if case.tier.get_ref() == "none" {
            None
        } else {
            let or_none = |invalid: Invalid| Invalid {
                help: format!("{}; \"none\" is for an act that no rule covers", invalid.help),
                ..invalid
            };
            Some(tier(&case.tier).map_err(or_none)?)
        };
        Ok(Question { act, tier, rule: case.rule.as_deref() })
    }
}
