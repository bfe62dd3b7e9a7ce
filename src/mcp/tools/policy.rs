//! The seven tools of a library that has a policy.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};
use skillbake_catalog::paging;
use skillbake_catalog::policy::{Operation, TOOLS, tier_heading};
use skillbake_catalog::schema::Spec;
use skillbake_judge::{Ground, Ruling};
use skillbake_text::shell_word;

use crate::audit::Recorder;
use crate::call::guard::locate;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::policy::{Judge, USUAL_SHELL, Verdict};

const MAX_LISTED: usize = 50;
const MAX_PATH: usize = 4096;

type Answer = fn(&PolicyTool, &Call<'_>) -> Result<Reply, Refusal>;

struct PolicyTool {
    spec: Spec<'static>,
    answer: Answer,
    judge: Arc<Judge>,
    recorder: Arc<Recorder>,
}

pub fn tools(judge: &Arc<Judge>, recorder: &Arc<Recorder>) -> impl Iterator<Item = Box<dyn Tool>> {
    let answers: [Answer; 7] = [operation, path, command, scan, governance, audit_log, iteration];
    TOOLS.into_iter().zip(answers).map(|(spec, answer)| {
        Box::new(PolicyTool { spec, answer, judge: judge.clone(), recorder: recorder.clone() })
            as Box<dyn Tool>
    })
}

impl Tool for PolicyTool {
    fn spec(&self) -> Spec<'_> {
        self.spec
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        (self.answer)(self, call)
    }

    fn is_local(&self) -> bool {
        self.spec.name == "read_audit_log"
    }

    fn judges(&self) -> &[&str] {
        match self.spec.name {
            "validate_operation" | "scan_secrets" => &["content"],
            "validate_command" => &["command"],
            _ => &[],
        }
    }
}

fn operation(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let operation = Operation::ALL
        .into_iter()
        .find(|operation| call.text("operation") == Some(operation.name()))
        .expect("the guard checked it");
    let path = checked(call.text("filePath"))?;
    let content = call.text("content").unwrap_or_default();
    Ok(reply(
        &judge
            .operation(operation, path)
            .or(judge.content(&format!("`{path}`"), content.as_bytes())),
        json!({}),
    ))
}

fn path(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let path = checked(call.text("path"))?;
    let place = judge.project.place(&judge.project.cwd, path);
    let verdicts =
        Operation::ALL.map(|operation| (operation.name(), judge.operation(operation, path)));
    let by_operation = Value::from_iter(
        verdicts.iter().map(|(name, verdict)| (*name, verdict.to_json()["tier"].take())),
    );
    let mut outside = None;
    if place.inside.is_none() {
        outside = Some(Ruling { tier: 1, ground: Ground::Outside, act: format!("use `{path}`") });
    }
    let verdict = verdicts
        .into_iter()
        .map(|(_, verdict)| verdict)
        .chain([judge.verdict(outside)])
        .fold(Verdict::default(), Verdict::or);
    let normalised = place
        .inside
        .clone()
        .map_or(place.absolute, |inside| if inside.is_empty() { ".".into() } else { inside });
    Ok(reply(
        &verdict,
        json!({"path": normalised, "insideRoot": place.inside.is_some(), "operations": by_operation}),
    ))
}

fn command(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let command = call.text("command").unwrap_or_default();
    let quoted =
        Some(shell_word(&judge.redact(command)).into_owned()).filter(|quoted| paging::fits(quoted));
    Ok(reply(&judge.command(USUAL_SHELL, ".", command), json!({"quoted": quoted})))
}

fn scan(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let content = call.text("content").unwrap_or_default().as_bytes();
    let found = locate(call.caller.view.catalog.scanner(), content);
    Ok(reply(
        &judge.content("the content", content),
        json!({"count": found.len(), "findings": found[..found.len().min(MAX_LISTED)]}),
    ))
}

fn iteration(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let changed = call.list("changedFiles").unwrap_or_default();
    changed.iter().try_for_each(|path| checked(Some(path)).map(drop))?;
    let all = judge.iteration(&changed, call.text("summary").unwrap_or_default());
    let findings = Value::from_iter(all.iter().take(MAX_LISTED).map(Verdict::sentence));
    Ok(reply(
        &all.first().cloned().unwrap_or_default(),
        json!({"count": all.len(), "findings": findings}),
    ))
}

fn governance(PolicyTool { judge, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let catalog = call.caller.view.catalog;
    let wanted = call.text("tier").and_then(|tier| tier_heading(&format!("## {tier}")));
    let (mut out, mut section, mut in_fence) = (String::new(), None, false);
    for line in catalog.str(catalog.root().governance).lines() {
        in_fence ^= line.starts_with("```");
        if !in_fence && (line.starts_with("# ") || line.starts_with("## ")) {
            section = tier_heading(line);
        }
        if wanted.is_none() || section == wanted {
            out.extend([line, "\n"]);
        }
    }
    out += "\n## Enforced rules\n\nTIER-0 blocks, TIER-1 needs the user's approval, TIER-2 suggests and TIER-3 informs. The lowest tier that matches wins.\n\n";
    let mut line = |tier: u8, text: String| {
        if wanted.is_none_or(|wanted| wanted == usize::from(tier)) {
            let _ = writeln!(out, "- TIER-{tier} {text}");
        }
    };
    for rule in &judge.rulebook().policy.rules {
        let operations: Vec<_> = rule.operations.iter().map(|operation| operation.name()).collect();
        let paths = (!rule.paths.is_empty())
            .then(|| format!("{} `{}`", operations.join(", "), rule.paths.join("`, `")));
        let ground: Vec<_> = paths
            .into_iter()
            .chain(rule.commands.iter().map(|words| format!("`{}`", words.join(" "))))
            .collect();
        let except = match judge.rulebook().exceptions.get(&rule.id) {
            Some(except) => {
                format!("; except `{}`", [&except.paths[..], &except.flags].concat().join("`, `"))
            }
            None => String::new(),
        };
        line(rule.tier, format!("{} ({}{except}): {}", rule.id, ground.join("; "), rule.reason));
    }
    if let Some(allowed) = &judge.rulebook().policy.allow_commands {
        line(1, format!("any program but `{}`", allowed.join("`, `")));
    }
    for requirement in &judge.rulebook().policy.requirements {
        let files = requirement.also_changed.iter().map(|glob| format!("a change to `{glob}`"));
        let asks: Vec<_> = files
            .chain(
                requirement
                    .summary_contains
                    .iter()
                    .map(|words| format!("`{words}` in the summary")),
            )
            .collect();
        line(
            requirement.tier,
            format!(
                "a change to `{}` needs {}",
                requirement.when_changed.join("`, `"),
                asks.join(" and ")
            ),
        );
    }
    let (pages, page) = (call.caller.habits().limit.split(&out), call.integer("page").unwrap_or(1));
    let range = pages.get(page - 1).ok_or_else(|| {
        Refusal::new(format!("Invalid `page`: the last page is {}.", pages.len()))
    })?;
    let more = if page < pages.len() {
        format!("\n[Page {page} of {}. To go on, call again with `page` {}]", pages.len(), page + 1)
    } else {
        String::new()
    };
    Ok(Reply::text(out[range.clone()].trim_start().to_owned() + &more))
}

fn audit_log(PolicyTool { recorder, .. }: &PolicyTool, call: &Call<'_>) -> Result<Reply, Refusal> {
    let mut records = recorder.recent(call.caller.view.catalog);
    records.retain(|record| {
        call.text("tool").is_none_or(|name| record["tool"] == name || record["skill"] == name)
            && call.text("outcome").is_none_or(|outcome| record["outcome"] == outcome)
    });
    let mut room = call.caller.habits().limit.bytes() - 100;
    let fits = |record: &&Value| {
        room.checked_sub(record.to_string().len() + 1).map(|left| room = left).is_some()
    };
    let shown: Vec<_> =
        records.iter().rev().take(call.integer("limit").unwrap_or(20)).take_while(fits).collect();
    Ok(Reply::text(
        json!({"matching": records.len(), "shown": shown.len(), "records": shown}).to_string(),
    ))
}

fn checked(path: Option<&str>) -> Result<&str, Refusal> {
    let path = path.filter(|path| path.len() <= MAX_PATH && !path.contains('\0'));
    path.ok_or_else(|| {
        Refusal::new("Invalid arguments: a path has at most 4,096 bytes, and no NUL.")
    })
}

fn reply(verdict: &Verdict, more: Value) -> Reply {
    let fields =
        [verdict.to_json(), more].into_iter().flat_map(|part| part.as_object().cloned()).flatten();
    verdict.reply(Value::from_iter(fields).to_string())
}
