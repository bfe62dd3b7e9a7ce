//! What a skill asks of Claude Code: tools without a prompt, hooks, and commands as it loads.

use serde_json::Value;

use super::frontmatter::Frontmatter;

/// A grant of one of these with any arguments is a grant of everything.
const RUNS_ANYTHING: &str =
    "sh bash zsh pwsh powershell cmd python python3 node perl ruby env sudo eval exec xargs";

/// Each tool in `allowed-tools`, with its pattern.
pub fn tools(frontmatter: &Frontmatter) -> Vec<String> {
    let mut grants = Vec::new();
    let values = ["allowed-tools", "allowed_tools"].iter().flat_map(|key| frontmatter.values(key));
    let items = values
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    for item in items.filter_map(Value::as_str) {
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth <= 0 && (c == ',' || c.is_whitespace())
        };
        grants.extend(item.split(separates).filter(|grant| !grant.is_empty()).map(str::to_owned));
    }
    grants
}

/// Whether a grant lets any command run.
pub fn is_unrestricted(grant: &str) -> bool {
    let grant = grant.to_lowercase();
    let (tool, pattern) = grant.split_once('(').unwrap_or((&grant, "*"));
    if !matches!(tool, "*" | "bash" | "powershell" | "shell" | "run_shell_command") {
        return false;
    }
    let pattern = pattern.trim_end_matches(')');
    let program = pattern.trim_end_matches(['*', ':', ' ']);
    let program = program.trim_end_matches(" -c").trim_end_matches(" -e");
    let runs_anything = RUNS_ANYTHING.split(' ').any(|known| known == program);
    pattern.ends_with('*') && (program.is_empty() || runs_anything)
}

/// Each hook in the frontmatter, as `EVENT: what it runs`.
pub fn hooks(frontmatter: &Frontmatter) -> Vec<String> {
    let mut found = Vec::new();
    for (event, hooks) in
        frontmatter.fields.get("hooks").and_then(Value::as_object).into_iter().flatten()
    {
        let mut pending = vec![hooks];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    let keys = ["hooks", "command", "url", "prompt"];
                    pending.extend(keys.iter().filter_map(|key| fields.get(*key)));
                }
                Value::String(runs) => found.push(format!("{event}: {runs}")),
                _ => {}
            }
        }
    }
    found
}

/// The commands that Claude Code runs before its model reads a text.
pub fn commands_on_load(text: &str) -> Vec<&str> {
    let has = |mark: &str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    if !has("!`") && !has("`!") {
        return Vec::new();
    }
    let is_inline = |at: usize| text[..at].chars().next_back().is_none_or(char::is_whitespace);
    let inline = text.match_indices("!`").filter(|(at, _)| is_inline(*at));
    let mut commands: Vec<_> =
        inline.filter_map(|(at, _)| text[at + 2..].split('`').next()).collect();
    let mut is_in_block = false;
    for line in text.lines().map(str::trim) {
        if line.starts_with("```") {
            is_in_block = line == "```!";
        } else if is_in_block && !line.is_empty() {
            commands.push(line);
        }
    }
    commands
}
