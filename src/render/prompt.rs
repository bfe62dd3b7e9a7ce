//! The execution prompt: what the compiler rendered of a skill, then the caller's task.

use std::fmt::Write;
use std::sync::LazyLock;

use skillbake_catalog::blob::Span;
use skillbake_catalog::paging::Limit;
use skillbake_catalog::{Phase, names};
use skillbake_text::{path_word, push_fenced, shell_word, shorten};

use super::arguments;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::Call;
use crate::call::view::{Caller, View};

/// Who chose a skill: `disable-model-invocation` keeps it from the model alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Invoker {
    Model,
    User,
}

impl Invoker {
    pub fn reaches(self, view: View, entry: usize) -> bool {
        if self == Self::User {
            view.has(entry) && !view.entry(entry).model_only.get()
        } else {
            view.has_for_model(entry)
        }
    }
}

impl Call<'_> {
    /// The execution prompt of a skill that this caller's model may load. It has no task, and no
    /// command that fetches the skill's scripts, since that may hold a signed address.
    pub fn skill_prompt(&self, name: &str) -> Result<String, Refusal> {
        let view = self.caller.view;
        let entry = view.entry(self.entry_called(name)?);
        let reply = Reply { baked: [entry.prompt, Span::default()], ..Reply::default() };
        let prompt = reply.baked_text(view.catalog);
        Ok(if entry.has_placeholders.get() { arguments::fill(&prompt, None).text } else { prompt })
    }
}

pub fn execution_prompt(call: &Call<'_>, entry: usize, invoker: Invoker) -> Result<Reply, Refusal> {
    let view = call.caller.view;
    let mut reply = Reply { text: String::with_capacity(256), is_prompt: true, ..Reply::default() }
        .about(entry, None);
    let mut shown = entry;
    let limit = call.caller.habits().limit;
    let pick = |usual, small| if limit == Limit::Small { small } else { usual };
    let prompt_of = |entry| pick(view.entry(entry).prompt, view.entry(entry).small_prompt);
    reply.baked[0] = prompt_of(entry);
    if let Some(agent) = view.catalog.agent(entry) {
        reply
            .included
            .extend(view.catalog.indexes(agent.included[usize::from(limit == Limit::Small)]));
    }
    if let Some(name) = call.text("phase") {
        let phase = find_phase(view, entry, name)?;
        reply.baked[0] = pick(phase.prompt, phase.small_prompt);
        if let Some(skill) = phase.skill.index() {
            if !invoker.reaches(view, skill) {
                return Err(Refusal::new(view.unknown(
                    "skill",
                    view.name(skill),
                    std::iter::empty(),
                )));
            }
            (shown, reply.baked) = (skill, [prompt_of(skill), reply.baked[0]]);
            reply.included.push(skill);
        }
    }
    let mut task = call.text("instruction");
    if view.entry(entry).has_placeholders.get() || view.entry(shown).has_placeholders.get() {
        let filled = arguments::fill(&reply.baked_text(view.catalog), task);
        (reply.baked, reply.text) = (Default::default(), filled.text);
        if filled.holds_task {
            task = None;
        }
    }
    let out = &mut reply.text;
    if view.entry(shown).has_scripts.get() {
        let _ = write!(
            out,
            "\n## Scripts\n\nThis skill's scripts are not on disk yet. {}",
            how_to_extract(call.caller, shown)
        );
    }
    let before_task = out.len();
    if let Some(task) = task {
        out.push_str("\n## Your Task\n\n");
        push_fenced(out, "text", task);
    }
    for (heading, key) in [("\n## Context\n\n", "context"), ("\n## Options\n\n", "options")] {
        if let Some(value) =
            call.get(key).filter(|value| value.as_object().is_some_and(|fields| !fields.is_empty()))
        {
            out.push_str(heading);
            push_fenced(out, "json", &serde_json::to_string(value).expect("it was JSON"));
        }
    }
    // A model knows its own task, and would lose the whole skill to a reply that is too long.
    let baked: usize = reply.baked.iter().map(|span| span.len.get()).sum();
    if limit == Limit::Small && invoker == Invoker::Model && baked + out.len() > limit.bytes() {
        out.truncate(before_task);
        task = None;
    }
    out.push_str(match (view.catalog.agent(entry).is_some(), task.is_some()) {
        (false, true) => "\nApply the skill above to this task.\n",
        (false, false) => "\nApply the skill above to the task at hand.\n",
        (true, _) => "\nTake on this role, and apply its skills to the task.\n",
    });
    Ok(reply)
}

/// How this caller gets a skill's files onto a disk.
pub fn how_to_extract(caller: &Caller, skill: usize) -> String {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let path = std::env::current_exe()
            .ok()
            .or(std::env::args_os().next().map(Into::into))
            .unwrap_or_default();
        // Linux marks the path of an executable that a new build has replaced.
        path.to_string_lossy().trim_end_matches(" (deleted)").into()
    });
    let (view, name) = (caller.view, caller.view.name(skill));
    if let Some(remote) = &caller.remote {
        let url = remote.archive_url(caller, skill);
        let command = format!(
            "folder=$(mktemp -d) && curl -fsS {} | tar -xzf - -C \"$folder\" && echo \"$folder/{name}\"",
            shell_word(&url)
        );
        let mut out = "To download its files, run:\n\n".to_owned();
        push_fenced(&mut out, "sh", &command);
        return out
            + "\nThe skill's relative paths then mean the folder that this prints. In another shell, \
            unpack that address into a new folder. If it has expired, ask for the skill again.\n";
    }
    // Agents' sandboxes let them write there, and the digest keeps versions apart.
    let digest = view.catalog.str(view.catalog.root().digest).trim_start_matches("sha256:");
    let user: String = caller.user.chars().filter(char::is_ascii_alphanumeric).collect();
    let folder = std::env::temp_dir().join(format!("skillbake-{user}-{}", &digest[..12]));
    let program = path_word(&PROGRAM);
    let mut out = "To extract its files, run:\n\n".to_owned();
    let command = format!("{program} extract {name} {}", path_word(&folder.to_string_lossy()));
    push_fenced(&mut out, "sh", &command);
    if cfg!(windows) && program.starts_with(['\'', '"']) {
        out += "\nIn PowerShell, put `&` before the command.\n";
    }
    out + &format!(
        "\nThe skill's relative paths then mean the folder {}.\n",
        path_word(&folder.join(name).to_string_lossy())
    )
}

fn find_phase(view: View, entry: usize, wanted: &str) -> Result<&'static Phase, Refusal> {
    let phases = view.catalog.blob.list(view.entry(entry).phases);
    let name = |phase: &Phase| view.catalog.str(phase.name);
    let found = phases
        .iter()
        .find(|phase| names::same(&name(phase).to_lowercase(), &wanted.trim().to_lowercase()));
    found.ok_or_else(|| {
        let skill = view.name(entry);
        Refusal::new(match phases.iter().map(name).collect::<Vec<_>>().join("`, `") {
            all if all.is_empty() => {
                format!("Invalid arguments: `{skill}` has no phases; leave `phase` out.")
            }
            all => format!(
                "Invalid arguments: `{skill}` has no `phase` `{}`. Its phases are `{all}`.",
                shorten(wanted, 80)
            ),
        })
    })
}
