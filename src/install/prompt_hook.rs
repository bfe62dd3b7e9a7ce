//! A call of `suggest`, as it is written into a client's hooks and read back.

use std::path::PathBuf;

use clap::ValueEnum;
use skillbake_catalog::ToolsMode;

use crate::call::role::Role;
use crate::clients::{PromptClient, Scope, spelling};

pub const SUGGEST: &str = "suggest";

#[derive(Clone)]
pub struct PromptHook {
    pub client: PromptClient,
    pub delivery: Delivery,
    /// Whose settings hold the hook. One that was registered by hand need not say.
    pub scope: Option<Scope>,
    /// The `--name` of `install` or `sync`, or the name of the published plugin.
    pub name: Option<String>,
    pub role: Role,
    pub tools: Option<ToolsMode>,
    pub audit: Option<PathBuf>,
}

/// The command that brought the skills to the client.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Delivery {
    #[default]
    Install,
    Sync,
    Publish,
}

impl PromptHook {
    /// The hook of `suggest CLIENT` with no option.
    pub fn bare(client: PromptClient) -> Self {
        let (delivery, role) = (Delivery::default(), Role::default());
        Self { client, delivery, scope: None, name: None, role, tools: None, audit: None }
    }

    /// Reads a program's arguments, if they have the form in which hooks are written.
    pub fn read(words: &[String]) -> Option<Self> {
        let [command, client, options @ ..] = words else { return None };
        if command != SUGGEST {
            return None;
        }
        let mut hook = Self::bare(PromptClient::from_str(client, false).ok()?);
        for option in options.chunks(2) {
            let [flag, value] = option else { return None };
            match flag.as_str() {
                "--after" => hook.delivery = Delivery::from_str(value, false).ok()?,
                "--scope" => hook.scope = Some(Scope::from_str(value, false).ok()?),
                "--name" => hook.name = Some(value.clone()),
                "--agent" => hook.role.agent = Some(value.clone()),
                "--team" => hook.role.teams.push(value.clone()),
                "--tools" => hook.tools = Some(ToolsMode::named(value)?),
                "--audit" => hook.audit = Some(value.into()),
                _ => return None,
            }
        }
        Some(hook)
    }

    /// Its options, but for the one that is a path.
    pub(super) fn options(&self) -> Vec<(&'static str, String)> {
        let options = [
            ("--after", Some(spelling(&self.delivery))),
            ("--scope", self.scope.as_ref().map(spelling)),
            ("--name", self.name.clone()),
            ("--agent", self.role.agent.clone()),
            ("--tools", self.tools.map(|mode| mode.name().into())),
        ];
        let given = options.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
        given.chain(self.role.teams.iter().map(|team| ("--team", team.clone()))).collect()
    }

    /// Whether it belongs to the same server's entry, or to the same synced skills. `install` and
    /// `sync` have made sure by then that the name is this library's.
    pub(super) fn replaces(&self, other: &Self) -> bool {
        // An entry serves one role, while one name's skills can be synced for several.
        let has_same_role = self.delivery == Delivery::Install || self.role == other.role;
        self.client == other.client
            && self.delivery == other.delivery
            && self.name == other.name
            && has_same_role
    }
}
