//! Registers `suggest` as a client's prompt hook, and finds the ones that are registered.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbake_files::disk;
use skillbake_text::decode;

use super::entry::{absolute, own_program};
use super::error::{Error, Obstacle};
use super::hook_line::{HookLine, prompt_words};
use super::prompt_hook::{Delivery, PromptHook, SUGGEST};
use super::request::{Action, Message};
use super::{config, hook_script, json};
use crate::clients::{self, PromptClient, Scope};

const PLUGIN: &str = include_str!("opencode-suggest.js");
const PLUGIN_START: &str = "// Written by skillbake's `install opencode` or `sync opencode`.";
/// What stands before the plugin's program and its arguments, which are `[]` until it is written.
const PLUGIN_WORDS: &str = "const words = ";
const PLUGIN_NAME: &str = "skillbake-suggest";
const MAX_FILE: u64 = 1 << 20;

/// A prompt hook, and the place that it has or would have.
pub struct Registration {
    hook: PromptHook,
    call: HookLine,
    pub(super) file: PathBuf,
}

/// A prompt hook that was found in a client's settings.
pub struct Registered {
    /// As it is written there.
    pub program: String,
    pub hook: PromptHook,
}

impl Registration {
    pub fn new(hook: PromptHook, scope: Scope) -> Result<Self, Error> {
        let hook = PromptHook { scope: Some(scope), ..hook };
        let audit = hook.audit.as_deref().map(absolute).transpose()?;
        let call = HookLine::of_prompt(&own_program()?, &hook, audit.as_deref(), scope);
        let file = match hook.client {
            PromptClient::Opencode => clients::opencode_plugins(scope)?.join(plugin_name(&hook)),
            client => clients::hook_file(client.client(), scope)?,
        };
        Ok(Self { hook, call, file })
    }

    pub fn client(&self) -> PromptClient {
        self.hook.client
    }

    /// Whether it is there, for whichever machine's program.
    pub fn exists(&self) -> bool {
        in_file(&self.file, self.hook.client).iter().any(|it| self.hook.replaces(&it.hook))
    }

    /// Edits the hook's file. The skills work without the hook, so a failure is only a warning.
    pub fn apply(&self, action: Action, tell: &dyn Fn(Message)) {
        if action == Action::Remove && !self.exists() {
            return;
        }
        let done = match action {
            // What `--print` puts on standard output is the server's config alone.
            Action::Show => self.write(action, &|message| {
                let (Message::Result(text) | Message::Note(text)) = message;
                tell(Message::Note(text));
            }),
            _ => self.write(action, tell),
        };
        match done {
            Ok(()) => {}
            Err(error) if action == Action::Remove => {
                tell(Message::Note(format!("warning: the prompt hook stays, since {error}")));
            }
            Err(error) => tell(Message::Note(format!(
                "warning: the prompt hook is not registered (--no-suggest leaves it out), since {error}"
            ))),
        }
    }

    /// The text of a file of hooks, with this one in it or without it.
    pub(super) fn set(&self, text: &str, is_wanted: bool) -> Result<String, Obstacle> {
        let is_ours = |handler: &Value| {
            in_handler(handler).is_some_and(|found| self.hook.replaces(&found.hook))
        };
        let (client, mut group) = (self.hook.client, self.group());
        let mut text = json::set_hook(text, client.event(), is_wanted.then_some(&group), &is_ours)?;
        // It also runs before a synced copy loads, since a later server may have withdrawn that.
        let watches_loads = is_wanted && self.hook.delivery == Delivery::Sync;
        for (event, tool) in client.load_events() {
            group["matcher"] = json!(tool);
            let wanted = if watches_loads { Some(&group) } else { None };
            text = json::set_hook(&text, event, wanted, &is_ours)?;
        }
        Ok(text)
    }

    /// What to tell the user, once it is registered.
    pub fn next_step(&self) -> &'static str {
        match self.hook.client {
            PromptClient::Codex => {
                "A hook names the skills that fit each prompt, once you have trusted it with /hooks; --no-suggest takes it out"
            }
            _ => "A hook names the skills that fit each prompt; --no-suggest takes it out",
        }
    }

    /// Says so if a project's hook names a program that only this machine has.
    pub fn warning(&self) -> Option<String> {
        let program = self.call.words().swap_remove(0);
        if self.hook.scope == Some(Scope::User) || !Path::new(&program).is_absolute() {
            return None;
        }
        Some(format!(
            "note: the prompt hook names `{program}`, so it is silent on a teammate's machine; \
             to share it, put the server inside the project or on PATH"
        ))
    }

    fn write(&self, action: Action, tell: &dyn Fn(Message)) -> Result<(), Error> {
        let change = |text: &str| self.set(text, action != Action::Remove);
        match (self.hook.client, action) {
            (PromptClient::Opencode, _) => {
                let words = format!("{PLUGIN_WORDS}{}", json!(self.call.words()));
                let script = PLUGIN.replacen(&format!("{PLUGIN_WORDS}[]"), &words, 1);
                hook_script::put_plugin(&self.file, &script, PLUGIN_START, action, tell)
            }
            (_, Action::Show) => config::show(&self.file, &[&change], tell),
            _ => config::edit(&self.file, &[&change], tell),
        }
    }

    fn group(&self) -> Value {
        let (sh, powershell) = (self.call.for_sh(), self.call.for_powershell());
        match self.hook.client {
            PromptClient::Codex => {
                json!({"hooks": [{"type": "command", "command": sh, "commandWindows": powershell}]})
            }
            PromptClient::Copilot => {
                json!({"type": "command", "command": sh, "powershell": powershell})
            }
            _ => json!({"hooks": [{"type": "command", "command": self.call.for_both_shells()}]}),
        }
    }
}

/// The prompt hooks that a client has from its user, or from the project in a folder.
pub fn registered(client: PromptClient, scope: Scope, project: &Path) -> Vec<Registered> {
    if client != PromptClient::Opencode {
        let file = clients::hook_file(client.client(), scope);
        return file.map_or(Vec::new(), |file| in_file(&project.join(file), client));
    }
    let folder = clients::opencode_plugins(scope).ok();
    let Some(Ok(plugins)) = folder.map(|folder| project.join(folder).read_dir()) else {
        return Vec::new();
    };
    plugins
        .flatten()
        .filter(|plugin| plugin.file_name().to_string_lossy().starts_with(PLUGIN_NAME))
        .flat_map(|plugin| in_file(&plugin.path(), client))
        .collect()
}

fn in_file(file: &Path, client: PromptClient) -> Vec<Registered> {
    let Ok(Some(bytes)) = disk::read_if_there_within(file, MAX_FILE) else { return Vec::new() };
    let text = decode::decode(&bytes).text;
    if !text.contains(SUGGEST) {
        return Vec::new();
    }
    if client == PromptClient::Opencode {
        return Vec::from_iter(in_plugin(&text));
    }
    json::handlers(&text, client.event()).iter().filter_map(in_handler).collect()
}

fn in_handler(handler: &Value) -> Option<Registered> {
    of_words(&prompt_words(handler["command"].as_str()?)?)
}

fn in_plugin(script: &str) -> Option<Registered> {
    let (_, words) = script.split_once(PLUGIN_WORDS)?;
    let words: Vec<String> = serde_json::Deserializer::from_str(words).into_iter().next()?.ok()?;
    of_words(&words)
}

fn of_words(words: &[String]) -> Option<Registered> {
    let (program, arguments) = words.split_first()?;
    Some(Registered { program: program.clone(), hook: PromptHook::read(arguments)? })
}

/// No name holds `@`, and no entry's name holds a dot, so no two hooks share a file.
fn plugin_name(hook: &PromptHook) -> String {
    let name = hook.name.as_deref().unwrap_or_default();
    match hook.delivery {
        Delivery::Install | Delivery::Publish => format!("{PLUGIN_NAME}.{name}.js"),
        Delivery::Sync if hook.role.is_whole() => format!("{PLUGIN_NAME}.synced.{name}.js"),
        Delivery::Sync => format!("{PLUGIN_NAME}.synced.{name}@{}.js", hook.role.key()),
    }
}
