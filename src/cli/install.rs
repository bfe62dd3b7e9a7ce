//! `install` and `hook`.

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

use super::args::{Install, Settings};
use super::copies;
use super::output::{note, print, tell};
use crate::audit::tool::{INSTALLED, UNINSTALLED};
use crate::call::reply::Reply;
use crate::call::view::View;
use crate::clients::{Client, HookClient, PromptClient, spelling};
use crate::install::{Access, Action, Entry, Flag, PromptHook, Remote, Request};
use crate::policy::hook;
use crate::{assemble, install};

pub fn install(view: View, settings: &Settings, options: &Install) -> Result<ExitStatus> {
    let mut flags =
        Vec::from_iter(view.team_names().map(|team| Flag::Word("--team", Some(team.into()))));
    flags.extend([
        Flag::Word("--agent", view.agent.map(|agent| view.name(agent).into())),
        Flag::Word("--tools", settings.tools.map(|mode| mode.name().into())),
        Flag::Folder("--audit", settings.audit.as_deref()),
        Flag::Folder("--state", settings.state.as_deref()),
        Flag::Folder("--root", settings.root.as_deref()),
        Flag::Word("--log", settings.log.as_ref().map(spelling)),
        Flag::Word("--log-format", settings.log_format.as_ref().map(spelling)),
    ]);
    let mut entry = Entry::new(view, options.name.as_deref(), flags)?;
    entry.is_forced = options.force;
    let prompt_client = PromptClient::of(options.client);
    let suggests = prompt_client.is_some() && !options.no_suggest;
    if let Some(url) = &options.url {
        let is_for_prompt_hook =
            |flag: &str| ["--team", "--agent", "--tools", "--audit"].contains(&flag);
        let are_used = entry.args.chunks(2).all(|it| suggests && is_for_prompt_hook(&it[0]));
        if !are_used && !options.hook {
            bail!(
                "server options do nothing with --url, since the host has its own; leave them out"
            );
        }
        if !entry.args.is_empty() {
            note("note: the host has its own options, so these apply only to the hooks");
        }
        let access = match &options.client_id {
            Some(id) => Access::Client(id.clone()),
            None if options.no_token => Access::AsAsked,
            None => Access::Token(options.token_env.clone()),
        };
        entry.remote = Some(Remote::new(url, access)?);
    }
    let action = match options {
        Install { print: true, .. } => Action::Show,
        Install { remove: true, .. } => Action::Remove,
        _ => Action::Add,
    };
    let request = Request {
        client: options.client,
        scope: options.scope,
        with_hook: options.hook,
        prompt_hook: prompt_client.map(|client| PromptHook {
            name: Some(entry.name.clone()),
            ..settings.prompt_hook(view, client)
        }),
        suggests,
        action,
    };
    install::install(&entry, &request, &tell)?;
    if action != Action::Show && entry.remote.is_none() && options.client != Client::Git {
        // So the report knows who has a server that they have not called yet. No skill was handed
        // out, and the recorder logs its own failure.
        let tool = if action == Action::Add { INSTALLED } else { UNINSTALLED };
        let recorder = assemble::recorder(view.catalog, settings.audit.as_deref());
        let _ = copies::record(&recorder, view, tool, [Reply::default()], None);
    }
    Ok(ExitStatus::Success)
}

pub fn hook(view: View, client: HookClient, settings: &Settings) -> Result<ExitStatus> {
    let recorder = || assemble::recorder(view.catalog, settings.audit.as_deref());
    let answer = hook::judge(view, client, settings.root.as_deref(), recorder, std::io::stdin());
    for line in &answer.notes {
        note(line);
    }
    print(&answer.output)?;
    Ok(answer.status)
}
