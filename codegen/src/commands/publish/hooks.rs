//! A plugin's hooks. Beside a manifest of Agent Plugins, each client reads a file of its own.

use serde_json::{Value, json};
use skillbake_catalog::clients::for_both_shells;

/// The launcher for sh. The one for Windows has `.cmd` after this.
pub const LAUNCHER: &str = "server/launch";
/// Codex reads it only because the manifest names it.
pub const CODEX_FILE: &str = "com.openai/hooks/hooks.json";

/// It stands between single quotes in both shells.
const FAILURE: &str = "skillbake: blocked, since the program of the plugin PLUGIN, which enforces the policy here, is missing or has failed. Install the plugin again.";

#[derive(Clone, Copy, PartialEq)]
enum Client {
    ClaudeCode,
    Codex,
    Copilot,
}

/// What a plugin does before a client's tool runs.
#[derive(Clone, Copy, PartialEq)]
pub enum BeforeCalls {
    Nothing,
    RecordLoads,
    /// The judge records loads too.
    Judge,
}

/// One call of the launcher, in each shell.
struct Line {
    sh: String,
    powershell: String,
}

/// Each client's file, by its path in the plugin. `options` are plain words for the program.
pub fn files(
    plugin: &str,
    options: &[&str],
    before_calls: BeforeCalls,
) -> [(&'static str, Value); 3] {
    let options: String = options.iter().flat_map(|word| [" ", word]).collect();
    let file = |client: Client| {
        let suggest = client.handler(&Line::of_prompt(client, plugin, &options));
        let mut events = json!({"UserPromptSubmit": [{"hooks": [suggest]}]});
        if before_calls == BeforeCalls::Judge {
            let mut judge = client.handler(&Line::of_policy(client, plugin, &options));
            if client == Client::ClaudeCode {
                // Otherwise a hook that is killed or times out lets the call through.
                judge["onFailure"] = "block".into();
            }
            let matcher = if client == Client::Codex { "Bash|apply_patch" } else { "*" };
            events["PreToolUse"] = json!([{"matcher": matcher, "hooks": [judge]}]);
        } else if before_calls == BeforeCalls::RecordLoads {
            let matcher = match client {
                Client::ClaudeCode => "Skill",
                Client::Codex => "Bash",
                Client::Copilot => "skill",
            };
            events["PreToolUse"] = json!([{"matcher": matcher, "hooks": [suggest]}]);
        }
        if client == Client::ClaudeCode && before_calls != BeforeCalls::Nothing {
            // A slash command loads a skill without a tool's call.
            let hooks = &events["PreToolUse"][0]["hooks"];
            events["UserPromptExpansion"] = json!([{"matcher": "*", "hooks": hooks}]);
        }
        json!({"hooks": events})
    };
    [
        ("hooks/hooks.json", file(Client::ClaudeCode)),
        (CODEX_FILE, file(Client::Codex)),
        ("com.github.copilot/hooks/hooks.json", file(Client::Copilot)),
    ]
}

impl Client {
    fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
        }
    }

    fn handler(self, Line { sh, powershell }: &Line) -> Value {
        match self {
            Self::ClaudeCode => {
                json!({"type": "command", "command": for_both_shells(sh, powershell)})
            }
            Self::Codex => json!({"type": "command", "command": sh, "commandWindows": powershell}),
            Self::Copilot => json!({"type": "command", "command": sh, "powershell": powershell}),
        }
    }
}

impl Line {
    /// A client would paste a path into `${…}`, so each shell reads the variable itself. Through
    /// `sh`, the launcher needs no execute bit.
    fn call(arguments: &str) -> Self {
        Self {
            sh: format!("sh \"$CLAUDE_PLUGIN_ROOT/{LAUNCHER}\" {arguments}"),
            powershell: format!("& ($env:CLAUDE_PLUGIN_ROOT + '/{LAUNCHER}.cmd') {arguments}"),
        }
    }

    /// It ends with 0, whatever becomes of the program.
    fn of_prompt(client: Client, plugin: &str, options: &str) -> Self {
        let Self { sh, powershell } = Self::call(&format!(
            "suggest {} --after publish --name {plugin}{options}",
            client.name()
        ));
        Self {
            sh: format!("{sh} 2>/dev/null || true"),
            powershell: format!("try {{ {powershell} 2>$null }} catch {{ }}; exit 0"),
        }
    }

    /// It blocks unless the launcher ends with 0.
    fn of_policy(client: Client, plugin: &str, options: &str) -> Self {
        let Self { sh, powershell } = Self::call(&format!("hook {}{options}", client.name()));
        let failure = FAILURE.replace("PLUGIN", plugin);
        let mut in_sh = format!("echo '{failure}' >&2");
        let mut in_powershell = format!("[Console]::Error.WriteLine('{failure}')");
        // Copilot CLI shows only a reason that comes as JSON.
        if client == Client::Copilot {
            let reply = json!({"permissionDecision": "deny", "permissionDecisionReason": failure});
            in_sh += &format!("; echo '{reply}'");
            in_powershell += &format!(
                "; ConvertTo-Json -Compress @{{ permissionDecision = 'deny'; permissionDecisionReason = '{failure}' }}"
            );
        }
        Self {
            sh: format!("{sh} || {{ {in_sh}; exit 2; }}"),
            // A program that does not start leaves the status as it was.
            powershell: format!(
                "$global:LASTEXITCODE = 1; try {{ {powershell} }} catch {{ }}; if ($LASTEXITCODE -eq 0) {{ exit 0 }}; {in_powershell}; exit 2"
            ),
        }
    }
}
