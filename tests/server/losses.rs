//! A command that is killed, or that meets a full disk or a user's private files, loses and leaks
//! nothing.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs::{self, File};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::client::{Ran, command, lacks, run};
use crate::fixture::{
    KITCHEN, KITCHEN_ON_HTTP, TEMPLATES, built, cache, fresh, read, skill, token, write,
};

/// A user with a library, a folder of other skills and a client's config.
fn new_home(name: &str) -> PathBuf {
    let home = fresh(name);
    write(&home, "skills/skillbake.toml", "profile = \"standard\"\n");
    write(&home, "skills/tea/SKILL.md", skill("tea", "Brew tea.", "", "Brew."));
    write(&home, "up/pot/SKILL.md", skill("pot", "Warm a pot.", "", "Warm it."));
    write(&home, ".mcp.json", "{}");
    fs::create_dir(home.join("tmp")).unwrap();
    home
}

/// `$S` is the compiler, `$K` a server and `$H` one with the HTTP host.
fn shell(home: &Path, script: &str) -> Ran {
    run(&mut in_home(command("sh", &["-ec", script]), home), "")
}

fn in_home(mut command: Command, home: &Path) -> Command {
    command.current_dir(home).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", home).env("TMPDIR", home.join("tmp"));
    command.env("GIT_CEILING_DIRECTORIES", home.parent().unwrap());
    command.env("SKILLBAKE_CACHE", cache()).env("SKILLBAKE_TEMPLATES", &*TEMPLATES);
    command.env("S", built("skillbake")).env("K", &*KITCHEN).env("H", &*KITCHEN_ON_HTTP);
    command
}

fn paths(home: &Path) -> BTreeSet<PathBuf> {
    let entries = WalkDir::new(home).into_iter().map(Result::unwrap);
    entries.map(|entry| entry.path().strip_prefix(home).unwrap().into()).collect()
}

/// Whether the command got as far as that call.
fn is_killed(home: &Path, line: &str, call: &str, nth: usize) -> bool {
    let strace = format!("strace -f -o /dev/null -e 'inject=?{call}:signal=KILL:when={nth}'");
    let ran = shell(home, &format!("exec {strace} {line}"));
    assert!(ran.status <= 0, "{line}: {}{}", ran.out, ran.err);
    ran.status != 0
}

/// Each case is a set-up and a command.
fn assert_recovers(name: &str, cases: &[(&str, &str)]) {
    if lacks("strace") {
        return;
    }
    for (set_up, line) in cases {
        let prepared = || {
            let home = new_home(name);
            shell(&home, set_up).expect(0, "");
            home
        };
        let mut recovered = Vec::new();
        let mut undisturbed = BTreeSet::new();
        // strace counts each kind of call apart.
        for call in ["rename", "renameat", "renameat2"] {
            for nth in 1.. {
                let home = prepared();
                if !is_killed(&home, line, call, nth) {
                    undisturbed = paths(&home);
                    break;
                }
                shell(&home, line).expect(0, "");
                recovered.push((call, nth, paths(&home)));
            }
        }
        assert!(!recovered.is_empty(), "{line} renames nothing");
        for (call, nth, paths) in recovered {
            assert_eq!(paths, undisturbed, "{line}, killed at {call} {nth}");
        }
    }
}

#[test]
fn the_next_run_clears_what_a_killed_compiler_left() {
    let (added, exported) = ("$S add ./up", "$K export -o b.tar.gz");
    assert_recovers(
        "killed-compiler",
        &[
            ("", "$S init other"),
            ("", "$S new cup"),
            ("", "$S fix --profile leeway"),
            ("", "$S lock"),
            ("", "$S build -o server"),
            ("$S lock", "$S withdraw tea --reason Stale"),
            ("", added),
            ("$S add ./up; echo More. >> up/pot/SKILL.md", "$S update"),
            (added, "$S remove up"),
            (exported, "$S import b.tar.gz -o up --force"),
        ],
    );
}

#[test]
fn the_next_run_clears_what_a_killed_server_left() {
    let goal =
        r#"$K --agent host --state goals call create_agent_goal '{"description": "Dine well"}'"#;
    assert_recovers(
        "killed-server",
        &[
            ("", "$K install claude-code --hook"),
            ("", "$K sync codex --agent porter"),
            ("$K sync codex", "$K sync codex --agent porter"),
            ("", "$K extract kettle out"),
            ("", "$K export -o b.tar.gz"),
            ("$K --audit audit call kettle '{\"instruction\": \"Boil\"}'", "$K audit report audit"),
            (goal, goal),
            ("", "$H token ci --tokens tokens"),
        ],
    );
}

#[test]
fn a_killed_sync_keeps_the_edit_of_a_withdrawn_skill() {
    if lacks("strace") {
        return;
    }
    let built = new_home("killed-withdrawal-servers");
    shell(&built, "$S build -o old; $S withdraw tea --reason Stale; $S build -o new").expect(0, "");
    let [old, new] = ["old", "new"].map(|it| format!("'{}' sync zed", built.join(it).display()));
    let set_up = format!("{old}; echo Mine. > .agents/skills/tea/notes.md");
    assert_recovers("killed-withdrawal", &[(&set_up, &new)]);
    let home = built.with_file_name("killed-withdrawal");
    assert_eq!(read(&home, ".agents/.skillbake-withdrawn/tea/notes.md"), "Mine.\n");
}

#[test]
fn what_a_killed_command_left_is_no_skill_and_no_difference() {
    if lacks("strace") {
        return;
    }
    let home = new_home("killed-leftovers");
    shell(&home, "$K export -o b.tar.gz").expect(0, "");
    let import = "$S import b.tar.gz -o skills/theirs";
    assert!(is_killed(&home, import, "rename,?renameat,?renameat2", 1));
    assert!(!shell(&home, "$S check --format json").expect(0, "tea").out.contains("kettle"));

    assert!(is_killed(&home, "$K sync codex", "renameat", 2));
    shell(&home, "$K sync codex --remove").expect(0, "");
    assert_eq!(home.join(".agents/skills").read_dir().unwrap().count(), 0);
}

#[test]
fn a_running_commands_files_and_a_users_own_are_not_cleared() {
    let home = new_home("running");
    let names = [".skillbake-tmp-abcdef", ".skillbake-tmp-abcdef.d/file", ".skillbake-backup"];
    names.iter().for_each(|name| write(&home, name, ""));
    let claim = File::open(home.join(names[0])).unwrap();
    claim.lock().unwrap();
    shell(&home, "$K export -o one.tar.gz").expect(0, "");
    assert_eq!(names.map(|name| home.join(name).exists()), [true, true, true]);
    claim.unlock().unwrap();
    shell(&home, "$K export -o two.tar.gz").expect(0, "");
    assert_eq!(names.map(|name| home.join(name).exists()), [false, false, true]);
}

#[test]
fn a_file_with_a_second_name_stays_whole_if_it_cannot_grow() {
    let home = new_home("no-room");
    let text = skill("tea", "Brew tea.", "", &"Brew.\n".repeat(160));
    write(&home, "skills/tea/SKILL.md", &text);
    fs::hard_link(home.join("skills/tea/SKILL.md"), home.join("twin")).unwrap();
    shell(&home, "trap '' XFSZ; ulimit -f 2; $S fix --profile leeway").expect(2, "cannot write");
    assert_eq!(read(&home, "twin"), text);
    shell(&home, "$S fix --profile leeway").expect(0, "fixed");
    assert!(read(&home, "twin").contains("LEEWAY"));
}

#[test]
fn git_does_not_see_the_backup_of_a_config() {
    if lacks("git") {
        return;
    }
    let (home, secret) = (new_home("backup"), token("ghp_"));
    write(&home, ".gitignore", ".mcp.json\n");
    for file in [".mcp.json", ".mcp.json.skillbake.bak"] {
        write(&home, file, format!(r#"{{"mcpServers": {{"a": {{"env": {{"A": "{secret}"}}}}}}}}"#));
    }
    let script = "$K install claude-code; git init -q; git add -A; git diff --cached";
    assert!(!shell(&home, script).expect(0, "Brew.").out.contains(&secret));
    assert!(read(&home, ".skillbake-backups/.mcp.json.skillbake.bak").contains(&secret));
}

#[test]
fn add_obeys_the_ignore_rules_of_a_folders_own_repository() {
    if lacks("git") {
        return;
    }
    let home = new_home("add-ignored");
    write(&home, ".gitignore", "outer.md\n");
    write(&home, "repo/.gitignore", "private.md\n/sub/pot/notes/anchored.md\n/top.md\n");
    write(&home, "repo/sub/pot/SKILL.md", skill("pot", "Warm a pot.", "", "Warm it."));
    let files = [
        ("private.md", false),
        ("notes/anchored.md", false),
        ("local.md", false),
        ("outer.md", true),
        ("top.md", true),
    ];
    files.iter().for_each(|(file, _)| write(&home, &format!("repo/sub/pot/{file}"), "Text.\n"));
    write(&home, "repo/.git/info/exclude", "local.md\n");
    shell(&home, "git init -q repo; $S add ./repo/sub").expect(0, "added");
    for (file, is_copied) in files {
        assert_eq!(home.join("skills/.sources/sub/pot").join(file).exists(), is_copied, "{file}");
    }
}

#[test]
fn update_keeps_who_may_read_each_file() {
    let home = new_home("update-modes");
    let script = "echo a > up/pot/run.sh; $S add ./up
        (cd skills/.sources/up/pot; mkdir -m 700 own; echo A=1 > own/.env; echo Mine. >> SKILL.md
         chmod 600 own/.env SKILL.md; chmod 640 run.sh)
        echo Newer. >> up/pot/SKILL.md; chmod +x up/pot/run.sh; $S update --force";
    shell(&home, script).expect(0, "updated");
    for (file, mode) in [
        ("own", 0o700),
        ("own/.env", 0o600),
        ("SKILL.md", 0o600),
        ("SKILL.md.orig", 0o600),
        ("run.sh", 0o750),
    ] {
        let about = home.join("skills/.sources/up/pot").join(file).metadata().unwrap();
        assert_eq!(about.permissions().mode() & 0o777, mode, "{file}");
    }
}
