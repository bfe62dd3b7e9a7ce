//! `hook`, for each coding agent and for a real git.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{assert_has, command, lacks, run};
use crate::fixture::{CROWD, KITCHEN, fresh, read, token, write};

/// The decision, or what was printed in its place.
fn decide(client: &str, cwd: &Path, tool: &str, input: Value) -> String {
    let ran = run(
        &mut command(&*KITCHEN, &["hook", client]),
        json!({"cwd": cwd, "tool_name": tool, "tool_input": input}).to_string(),
    )
    .expect(0, "");
    assert!(!ran.out.contains(&token("")));
    let reply: Value = serde_json::from_str(&ran.out).unwrap_or_default();
    reply["hookSpecificOutput"]["permissionDecision"]
        .as_str()
        .or(reply["decision"].as_str())
        .or(reply["permission"].as_str())
        .unwrap_or(ran.out.trim())
        .into()
}

#[cfg(unix)]
#[test]
fn each_client_gets_its_own_form_and_never_allow() {
    use std::os::unix::fs::symlink;

    let project = fresh("hook-project");
    write(&project, ".git/HEAD", "");
    write(&project, ".github/workflows/ci.yml", "");
    symlink(".github/workflows", project.join("innocent")).unwrap();
    symlink(".github/workflows/new.yml", project.join("dangling")).unwrap();
    let (ci, secret) = (project.join(".github/workflows/ci.yml"), token("ghp_"));
    let patch =
        |body: &str| format!("*** Begin Patch\n*** Update File: a.txt\n{body}\n*** End Patch");
    for (client, tool, input, expected) in [
        ("claude-code", "Write", json!({"file_path": ci, "content": ""}), "deny"),
        ("claude-code", "Write", json!({"file_path": "innocent/x", "content": ""}), "deny"),
        ("claude-code", "Bash", json!({"command": "echo > dangling"}), "deny"),
        (
            "claude-code",
            "MultiEdit",
            json!({"file_path": "a", "edits": [{"new_string": secret}]}),
            "deny",
        ),
        (
            "claude-code",
            "Edit",
            json!({"file_path": "a", "old_string": secret, "new_string": "gone"}),
            "",
        ),
        ("claude-code", "Bash", json!({"command": "terraform apply"}), "ask"),
        ("claude-code", "Bash", json!({"command": "ls 2>/dev/null >/dev/stderr"}), ""),
        ("claude-code", "Write", json!({"file_path": "docs/a.md", "content": ""}), ""),
        ("claude-code", "Grep", json!({"pattern": ".", "glob": ".env"}), "deny"),
        ("claude-code", "WebFetch", json!({"url": "x"}), ""),
        (
            "vscode",
            "multi_replace_string_in_file",
            json!({"replacements": [{"filePath": "a"}, {"filePath": ci}]}),
            "deny",
        ),
        ("vscode", "run_in_terminal", json!({"command": "terraform apply"}), "ask"),
        ("vscode", "read_file", json!({"filePath": ci}), "{}"),
        ("gemini", "read_many_files", json!({"include": [".env"]}), "deny"),
        (
            "gemini",
            "run_shell_command",
            json!({"command": "rm ci.yml", "dir_path": ".github/workflows"}),
            "deny",
        ),
        ("gemini", "write_file", json!({"file_path": ".github/x", "content": ""}), "deny"),
        ("gemini", "replace", json!({"file_path": "a", "new_string": "b"}), "{}"),
        ("codex", "Bash", json!({"command": "terraform apply"}), "deny"),
        (
            "codex",
            "apply_patch",
            json!({"command": patch("*** Move to: .github/workflows/a")}),
            "deny",
        ),
        ("codex", "apply_patch", json!({"command": patch(&format!("+{secret}"))}), "deny"),
        ("codex", "apply_patch", json!({"command": patch(&format!("-{secret}\n+gone"))}), ""),
    ] {
        assert_eq!(decide(client, &project, tool, input.clone()), expected, "{client} {input}");
    }
    assert_eq!(
        decide(
            "claude-code",
            &project.join(".github"),
            "Write",
            json!({"file_path": "workflows/x"})
        ),
        "deny",
        "after a cd"
    );
}

#[test]
fn unreadable_input_fails_closed_only_under_a_tier_zero_rule() {
    for input in ["", "{", "[]", r#"{"tool_name": "Write", "tool_input": {}}"#] {
        assert_has(
            &run(&mut command(&*KITCHEN, &["hook", "gemini"]), input).expect(2, "Blocked").out,
            &["\"decision\":\"deny\""],
        );
        assert_eq!(
            run(&mut command(&*CROWD, &["hook", "codex"]), input)
                .expect(0, "nothing was judged")
                .out,
            ""
        );
    }
}

#[cfg(unix)]
#[test]
fn a_real_commit_of_a_protected_file_or_a_token_is_stopped() {
    if lacks("git") {
        return;
    }
    let (repository, audit, secret) = (fresh("hook-git"), fresh("hook-audit"), token("ghp_"));
    let shell = |line: &str| {
        let mut shell = command("sh", &["-c", line]);
        run(
            shell
                .current_dir(&repository)
                .env("HOME", &repository)
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env("SERVER", &*KITCHEN)
                .env("AUDIT", &audit),
            "",
        )
    };
    write(&repository, "old.txt", &secret);
    shell("git init -q . && git config user.name Tester && git config user.email tester@example.com && git add . && git commit -qm one").expect(0, "");
    shell(r#""$SERVER" install git --hook --audit "$AUDIT""#).expect(0, "pre-commit");

    write(&repository, ".github/workflows/é i.yml", "");
    shell("git add .github && git commit -m two").expect(1, "protect-ci");
    // UTF-16 without a mark, which git takes for binary.
    write(&repository, "new.txt", Vec::from_iter(secret.encode_utf16().flat_map(u16::to_le_bytes)));
    shell("git reset -q && git add new.txt && echo clean > new.txt && git commit -m two")
        .expect(1, "put a secret in `new.txt`");
    shell("git add new.txt && echo >> old.txt && git commit -qam two && git log --oneline | wc -l")
        .expect(0, "2");
    write(&repository, "client.p12", "any");
    shell("git add client.p12 && git commit -m three").expect(1, "a PKCS #12 key store");
    shell(&format!("git reset -q && : > {secret} && git add {secret} && git commit -m three"))
        .expect(1, "Its name holds a credential");
    assert_has(
        &read(&audit, "logs/tool-calls.log"),
        &["\"git\"", "protect-ci", "\"secret\"", "\"ok\""],
    );

    run(command(&*CROWD, &["install", "git", "--hook"]).current_dir(&repository), "")
        .expect(2, "left as it is");
    shell(r#""$SERVER" install git --hook --remove && echo mine > .git/hooks/pre-commit"#)
        .expect(0, "removed");
    shell(r#""$SERVER" install git --hook"#).expect(2, "left as it is");
}

#[test]
fn a_hook_that_gets_to_no_verdict_in_time_blocks() {
    let mut hook = command(&*KITCHEN, &["hook", "claude-code"]);
    let piped = std::process::Stdio::piped;
    let mut child = hook.stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    let _never_closed = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no verdict within 5 seconds"));
}

#[test]
fn a_stalled_audit_log_blocks_in_time() {
    let audit = fresh("hook-stalled");
    let mut hook = command(&*KITCHEN, &["hook", "claude-code", "--audit"]);
    hook.arg(&audit);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}).to_string();
    run(&mut hook, &call).expect(0, "");
    let head = std::fs::File::open(audit.join("logs/tool-calls.head")).unwrap();
    head.lock().unwrap();
    assert_has(&run(&mut hook, &call).expect(2, "no record in time").out, &["\"deny\""]);
}

#[test]
fn cursor_is_known_by_its_event_and_is_never_told_to_ask() {
    let project = fresh("hook-cursor");
    write(&project, ".git/HEAD", "");
    let remove = |folder: &str| json!({"command": "rm ci.yml", "working_directory": folder});
    for (input, expected) in [
        (json!({"command": "terraform apply"}), "deny"),
        (remove(".github/workflows"), "deny"),
        (remove(project.join(".github/workflows").to_str().unwrap()), "deny"),
        (remove("docs"), "allow"),
        (remove(""), "allow"),
    ] {
        let event = json!({
            "cursor_version": "3.0",
            "cwd": "",
            "workspace_roots": [project],
            "tool_name": "Shell",
            "tool_input": input,
        });
        for client in ["cursor", "claude-code"] {
            let ran = run(&mut command(&*KITCHEN, &["hook", client]), event.to_string());
            let reply: Value = serde_json::from_str(&ran.expect(0, "").out).unwrap();
            assert_eq!(reply["permission"], expected, "{client} {input}");
        }
    }
    assert_eq!(decide("cursor", &project, "Delete", json!({"path": ".github"})), "deny");
}

#[test]
fn windsurf_and_opencode_are_answered_by_the_status() {
    let project = fresh("hook-status");
    write(&project, ".git/HEAD", "");
    let ci = project.join(".github/workflows/ci.yml");
    let secret = json!({"file_path": "a", "edits": [{"new_string": token("ghp_")}]});
    let patch = "*** Begin Patch\n*** Delete File: .github/workflows/ci.yml\n*** End Patch";
    for (client, tool, input, status, says) in [
        ("windsurf", "pre_write_code", json!({"file_path": ci, "edits": []}), 2, "protect-ci"),
        ("windsurf", "pre_write_code", secret, 2, "secret"),
        ("windsurf", "pre_read_code", json!({"file_path": ci}), 0, ""),
        ("windsurf", "pre_run_command", json!({"command_line": "terraform apply"}), 2, "by hand"),
        (
            "windsurf",
            "pre_run_command",
            json!({"command_line": "rm ci.yml", "cwd": ci.parent()}),
            2,
            "protect-ci",
        ),
        (
            "windsurf",
            "pre_run_command",
            json!({"command_line": "rm ci.yml", "cwd": project}),
            0,
            "",
        ),
        ("opencode", "apply_patch", json!({"patchText": patch}), 2, "protect-ci"),
        ("opencode", "edit", json!({"filePath": ci, "newString": ""}), 2, "protect-ci"),
        ("opencode", "bash", json!({"command": "ls"}), 0, ""),
    ] {
        let event = match client {
            "windsurf" => json!({"agent_action_name": tool, "tool_info": input}),
            _ => json!({"cwd": project, "tool_name": tool, "tool_input": input}),
        };
        let mut hook = command(&*KITCHEN, &["hook", client]);
        let ran = run(hook.current_dir(&project), event.to_string()).expect(status, says);
        assert_eq!(ran.out, "", "{event}");
    }
}

#[test]
fn a_line_for_one_shell_is_replaced_or_removed_whichever_system_wrote_it() {
    let project = fresh("hook-one-shell");
    let server = project.join(format!("our bin/server{}", std::env::consts::EXE_SUFFIX));
    std::fs::create_dir(project.join("our bin")).unwrap();
    std::fs::hard_link(&*KITCHEN, &server).unwrap();
    let file = ".codex/hooks.json";
    let others = json!({"hooks": [{"command": "./other.exe hook codex; exit 2"}]});
    for line in [
        "'./our bin/server' hook codex || { echo gone >&2; exit 2; }",
        "\"$(git rev-parse --show-toplevel)\"/'our bin/server' hook codex || { exit 2; }",
        "& './our bin/server.exe' hook codex; if (-not $?) { exit 2 }",
    ] {
        for (flags, expected) in [(&[][..], 2), (&["--remove"], 1)] {
            let ours = json!({"hooks": [{"type": "command", "command": line}]});
            write(&project, file, json!({"hooks": {"PreToolUse": [others, ours]}}).to_string());
            let mut install =
                command(&server, &["install", "codex", "--hook", "--scope", "project"]);
            run(install.args(flags).current_dir(&project), "").expect(0, "hooks.json");
            let now: Value = serde_json::from_str(&read(&project, file)).unwrap();
            let groups = now["hooks"]["PreToolUse"].as_array().unwrap();
            assert_eq!((groups.len(), &groups[0]), (expected, &others), "{line}");
            assert!(groups[1..].iter().all(|ours| ours["hooks"][0]["commandWindows"].is_string()));
        }
    }
}

#[test]
fn a_git_hook_is_never_put_where_other_repositories_run_it() {
    if lacks("git") {
        return;
    }
    let home = fresh("hook-shared");
    let (repository, shared) = (home.join("repository"), home.join("shared"));
    std::fs::create_dir(&repository).unwrap();
    let here = |program: &Path, args: &[&str]| {
        let mut command = command(program, args);
        command.env("GIT_CONFIG_GLOBAL", home.join("config")).env("GIT_CONFIG_NOSYSTEM", "1");
        run(command.current_dir(&repository), "")
    };
    let git = |args: &[&str]| drop(here(Path::new("git"), args).expect(0, ""));
    git(&["init", "-q"]);
    for (scope, folder, status) in [
        ("--global", shared.to_str().unwrap(), 2),
        ("--global", repository.join("for-all").to_str().unwrap(), 2),
        ("--global", ".githooks", 0),
        ("--local", "../shared", 2),
        ("--local", ".git/hooks", 0),
    ] {
        git(&["config", scope, "core.hooksPath", folder]);
        let says = if status == 0 { "wrote" } else { "other repositories" };
        here(Path::new(&*KITCHEN), &["install", "git", "--hook"]).expect(status, says);
        assert_eq!(repository.join(folder).join("pre-commit").exists(), status == 0, "{folder}");
    }
}

#[test]
fn a_hook_that_is_installed_in_the_home_folder_works_in_every_project() {
    let home = fresh("hook-in-home");
    let server = home.join(KITCHEN.file_name().unwrap());
    std::fs::copy(&*KITCHEN, &server).unwrap();
    let mut install = command(&server, &["install", "claude-code", "--hook"]);
    install.current_dir(&home).env("HOME", &home).env("USERPROFILE", &home);
    run(&mut install, "").expect(0, "");
    let settings = read(&home, ".claude/settings.json");
    assert!(settings.contains("hook-in-home") && !settings.contains("CLAUDE_PROJECT_DIR"));
}
