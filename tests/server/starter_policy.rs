//! The starter's policy, as its hook judges an ordinary day's calls and some that are not.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{command, run};
use crate::fixture::{STARTER, fresh, token, write};

const HOME: &str = "/home/cook";
const PROJECT: &str = "/home/cook/cafe";

/// `deny`, `ask` or `none`.
fn decide(cwd: &Path, variables: &[(&str, &Path)], tool: &str, input: &Value) -> String {
    let mut hook = command(STARTER, &["hook", "claude-code"]);
    hook.env_clear().env("HOME", HOME).envs(variables.iter().copied());
    let call = json!({"cwd": cwd, "tool_name": tool, "tool_input": input});
    let reply = run(&mut hook, call.to_string()).expect(0, "").out;
    let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
    reply["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none").into()
}

fn assert_calls<'c>(calls: impl IntoIterator<Item = (&'c str, &'c str, Value)>) {
    let mut wrong = Vec::new();
    for (expected, tool, input) in calls {
        let found = decide(PROJECT.as_ref(), &[], tool, &input);
        if found != expected {
            wrong.push(format!("{found}, not {expected}: {tool} {:.150}", input.to_string()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Each line is a decision and a command, in which `⏎` is a line end.
fn assert_commands(tool: &str, lines: &str) {
    assert_calls(lines.lines().filter(|line| !line.is_empty()).map(|line| {
        let (expected, command) = line.split_once(' ').unwrap();
        (expected, tool, json!({"command": command.trim_start().replace('⏎', "\n")}))
    }));
}

#[test]
fn bash_is_judged_as_a_careful_person_would() {
    assert_commands("Bash", include_str!("commands/bash.txt"));
}

#[test]
fn powershell_is_judged_as_powershell() {
    assert_commands("PowerShell", include_str!("commands/powershell.txt"));
}

#[test]
fn every_clients_tools_are_seen() {
    let (forced, secret) = ("git push --force", token("ghp_"));
    let patch = |path: &str| {
        json!(format!("*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"))
    };
    let written = |path: &str| json!({"file_path": path, "content": "a"});
    assert_calls([
        ("deny", "Monitor", json!({"command": forced})),
        ("none", "Monitor", json!({"ws": {"url": "ws://localhost"}})),
        ("deny", "Artifact", json!({"file_path": ".env"})),
        ("deny", "send_to_terminal", json!({"id": "1", "command": forced})),
        (
            "deny",
            "create_and_run_task",
            json!({"task": {"command": "git", "args": ["push", "-f"]}}),
        ),
        (
            "deny",
            "create_and_run_task",
            json!({"task": {"command": "rm ci.yml", "options": {"cwd": "${workspaceFolder}/.github/workflows"}}}),
        ),
        ("none", "create_and_run_task", json!({"task": {"command": "npm run build"}})),
        ("deny", "write_bash", json!({"shellId": "1", "input": forced})),
        ("deny", "exec_command", json!({"cmd": "gc .env", "shell": "pwsh.exe"})),
        ("deny", "grep_search", json!({"pattern": "KEY", "dir_path": "~/.ssh"})),
        (
            "deny",
            "grep_search",
            json!({"pattern": "KEY", "dir_path": "api", "include_pattern": "**/.env*"}),
        ),
        ("none", "grep_search", json!({"pattern": ".env", "include_pattern": "**/*.{ts,js}"})),
        ("none", "Grep", json!({"pattern": "KEY", "glob": "!.env"})),
        ("deny", "create", json!({"path": "a", "file_text": secret})),
        ("deny", "Edit", json!({"path": "a", "old_str": "a", "new_str": secret})),
        ("deny", "view", json!({"path": ".env.staging"})),
        ("none", "str_replace_editor", json!({"command": "view", "path": ".github/workflows/a"})),
        ("deny", "str_replace_editor", json!({"command": "insert", "path": ".github/workflows/a"})),
        ("none", "Edit", patch("src/a.ts")),
        ("deny", "Edit", patch(".github/workflows/a.yml")),
        ("none", "Write", written("/home/cook/.claude/plans/a.md")),
        ("none", "Write", written("/home/cook/.claude/projects/-home-cook-cafe/memory/a.md")),
        ("none", "write_file", written("/home/cook/.gemini/tmp/cafe/plans/a.md")),
        ("ask", "Write", written("/home/cook/.claude/plans/../settings.json")),
        ("ask", "Write", written(".claude/settings.local.json")),
        ("ask", "Write", written(".github/hooks/skillbake.json")),
        ("none", "Write", written(".claude/skills/a/SKILL.md")),
        ("deny", "Write", written(".git/hooks/pre-commit")),
        ("deny", "Write", written(".claude/worktrees/w/.github/workflows/a.yml")),
        ("none", "Write", written(".claude/worktrees/w/src/a.rs")),
    ]);
    let moved = [("CLAUDE_CONFIG_DIR", Path::new("/srv/claude"))];
    assert_eq!(
        decide(PROJECT.as_ref(), &moved, "Write", &written("/srv/claude/plans/a.md")),
        "none"
    );
}

#[cfg(unix)]
#[test]
fn the_root_does_not_follow_the_agent() {
    let project = fresh("roots").join("cafe");
    for file in [".git/HEAD", "trees/w/.git", "src/a.rs", ".env", "../other/.git/HEAD"] {
        write(&project, file, "");
    }
    std::os::unix::fs::symlink(".env", project.join(".env.example")).unwrap();
    let opened = [("CLAUDE_PROJECT_DIR", project.as_path())];
    let bare = Path::new(PROJECT);
    for (expected, cwd, variables, command) in [
        ("deny", bare.join(".github"), &[][..], "touch workflows/b.yml"),
        (
            "deny",
            bare.join("src"),
            &[("CLAUDE_PROJECT_DIR", bare)],
            "touch ../.github/workflows/b.yml",
        ),
        ("none", bare.join("src"), &[("CLAUDE_PROJECT_DIR", bare)], "touch ../README.md"),
        ("ask", "/srv".into(), &opened, "touch a"),
        ("ask", project.with_file_name("other"), &opened, "touch a"),
        ("none", project.join("src"), &[], "rm -rf ./*"),
        ("deny", project.clone(), &[], "touch trees/w/.github/workflows/a.yml"),
        ("deny", project.join("trees/w"), &opened, "touch .github/workflows/a.yml"),
        ("deny", project.join("trees/w"), &[], "touch ../../.github/workflows/a.yml"),
        ("deny", project.clone(), &[], "cat .env.example"),
    ] {
        let found = decide(&cwd, variables, "Bash", &json!({"command": command}));
        assert_eq!(found, expected, "{command} in {}", cwd.display());
    }
}

#[test]
fn no_flood_stops_the_hook_or_hides_what_is_forbidden() {
    let words = "w ".repeat(5000);
    let mut floods = vec![
        format!("v='{words}'; echo {}", "$v ".repeat(5000)),
        format!("for d in {words}; do cd $d; done"),
        format!("v=aaaaaaaa; {}", "v=$v$v; ".repeat(60)),
        format!("for a in {words}; do for b in {words}; do rm $a$b; done; done"),
        format!("`{}", "a | b =(c`d ".repeat(295)),
        format!("echo a{}{} ,", "{@".repeat(150), "\\".repeat(30_000)),
        format!("echo {}", "${@?`".repeat(60)),
        format!("rm docs/{}", "a/../".repeat(12_000)),
        format!("{}true; {}", "if true; then ".repeat(900), "fi; ".repeat(900)),
    ];
    for (start, repeated, end) in [
        ("[[ ", "! ", "a ]]"),
        ("[[ ", "a && ", "a ]]"),
        ("", "! ", "a"),
        ("", "( ", "a"),
        ("", "(", "a"),
        ("", "{ ", "a"),
        ("", "case a in a) ", "a"),
        ("", "for a in b; do ", "a"),
        ("", "time ", "a"),
        ("", "i\\\nf ", "a"),
        ("", "eval ", "a"),
        ("", "sudo ", "a"),
        ("", "a && ", "a"),
        ("", "f() ", "{ a; }"),
        ("if a; then b; ", "elif a; then b; ", "fi"),
        ("echo $((", "-", "1))"),
        ("echo $((", "a=", "1))"),
        ("echo $((", "1+", "1))"),
        ("echo ", "${a:-", ""),
        ("echo ", "$(", ""),
        ("echo ", "{a,b}", ""),
    ] {
        floods
            .extend([3000, 20_000].map(|times| format!("{start}{}{end}", repeated.repeat(times))));
    }
    let bash = |command: String| json!({"command": command});
    assert_calls(floods.iter().flat_map(|flood| {
        [
            ("ask", "Bash", bash(flood.clone())),
            ("deny", "Bash", bash(format!("git push --force; {flood}"))),
        ]
    }));
    assert_calls(["(", "{", "\"$(", "iex ", "$a+$a;"].map(|repeated| {
        ("deny", "PowerShell", bash(format!("git push --force; {}", repeated.repeat(50_000))))
    }));
}

#[test]
fn the_deepest_commands_that_are_parsed_fit_the_stack() {
    let openers = ["(", "{ ", "if ", "while ", "case a in a) ", "for a in b; do "];
    // Some of these counts lie just within the bound, and the others past it.
    let commands = openers.iter().flat_map(|opener| {
        (148..400).step_by(25).map(|times| format!("git push --force\n{}", opener.repeat(times)))
    });
    assert_calls(commands.map(|command| ("deny", "Bash", json!({"command": command}))));
}

#[test]
fn a_few_kilobytes_of_json_in_a_command_are_within_the_bounds() {
    let rows =
        json!(vec![json!({"name": "green tea", "origin": "Uji", "note": "steep briefly"}); 50]);
    assert_calls([("none", "Bash", json!({"command": format!("echo '{rows}' > teas.json")}))]);
}

#[test]
fn a_long_here_document_is_text_unless_it_only_looks_like_one() {
    let script = "if items[0]: print({'a': f(1)})\ngit push --force\n".repeat(3000);
    let bash = |command: String| json!({"command": command});
    assert_calls([
        ("none", "Bash", bash(format!("cat > a.py <<'END'\n{script}END\n"))),
        ("none", "Bash", bash(format!("git commit -m \"$(cat <<'END'\n{script}END\n)\""))),
        ("deny", "Bash", bash(format!("cat > .env <<'END'\n{script}END\n"))),
        ("deny", "Bash", bash(format!("bash <<'END'\n{script}END\n"))),
        ("deny", "Bash", bash(format!("echo \"<<'END'\"\n{script}END\n"))),
    ]);
}

#[test]
fn no_flag_hides_a_script_or_a_command() {
    assert_commands("Bash", include_str!("commands/wrapped.txt"));
}

#[test]
fn every_branch_of_a_search_is_judged() {
    let flood = "{a,b}".repeat(40);
    let globs = [
        ("deny", ".{md,env}"),
        ("deny", "{src,api}/.{md,{txt,env}}"),
        ("deny", "!*.md,.env"),
        ("deny", "*.md .env"),
        ("none", ".{md,envy}"),
        ("none", "!.{md,env}"),
        ("none", ".env.{example,sample}"),
        ("ask", &flood),
    ];
    assert_calls(
        globs.map(|(expected, glob)| (expected, "Grep", json!({"pattern": "x", "glob": glob}))),
    );
}

#[test]
#[cfg(unix)]
fn a_folder_behind_a_link_is_the_same_folder() {
    let top = fresh("starter-linked");
    for file in ["real/app/.git/HEAD", "real/temp/a", "real/home/a"] {
        write(&top, file, "");
    }
    std::os::unix::fs::symlink("real", top.join("link")).unwrap();
    for (known, written) in [("link", "link"), ("link", "real"), ("real", "link")] {
        let (known, written) = (top.join(known), top.join(written));
        let variables = [("TMPDIR", &*known.join("temp")), ("HOME", &*known.join("home"))];
        for (expected, verb, path) in [
            ("none", "touch", "temp/new"),
            ("none", "touch", "app/new"),
            ("none", "touch", "home/.claude/plans/a.md"),
            ("deny", "touch", "app/.github/workflows/a"),
            ("deny", "cat", "home/.ssh/config"),
            ("deny", "rm -rf", "app"),
        ] {
            let input = json!({"command": format!("{verb} '{}'", written.join(path).display())});
            assert_eq!(decide(&known.join("app"), &variables, "Bash", &input), expected, "{input}");
        }
    }
}
