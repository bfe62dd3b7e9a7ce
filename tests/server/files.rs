//! No command harms a file of the user's, or waits for ever on one.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Ran, command, run};
use crate::fixture::{KITCHEN, KITCHEN_ON_HTTP, fresh, read, skill, skillbake, write};

fn server(home: &Path, args: &[&str]) -> Ran {
    run(command(&*KITCHEN_ON_HTTP, args).env_clear().env("HOME", home).current_dir(home), "")
}

fn at_once(count: usize, job: impl Fn(usize) + Sync) {
    std::thread::scope(|scope| {
        for number in 0..count {
            let job = &job;
            scope.spawn(move || job(number));
        }
    });
}

#[cfg(unix)]
#[test]
fn build_replaces_only_what_it_wrote() {
    let folder = fresh("outputs");
    write(&folder, "skills/skillbake.toml", "profile = \"standard\"");
    write(&folder, "skills/a/SKILL.md", skill("a", "A.", "", "x"));
    let build = |args: &[&str]| run(skillbake(&folder, &["build", "-o"]).args(args), "");
    for file in ["README.md", "skills/a/.env", "skills/skillbake.lock"] {
        write(&folder, file, "Mine.");
        build(&[file]).expect(2, "--force");
        assert_eq!(read(&folder, file), "Mine.");
    }
    build(&["README.md", "--force"]).expect(0, "wrote");
    for file in ["server.sha256", "server.cdx.json", "server.mcpb"] {
        write(&folder, file, "Mine.");
        build(&["server", "--dist", "--mcpb"]).expect(2, file);
        assert!(!folder.join("server").exists());
        fs::remove_file(folder.join(file)).unwrap();
    }
    write(&folder, "server", "");
    fs::set_permissions(folder.join("server"), PermissionsExt::from_mode(0o640)).unwrap();
    for _ in 0..2 {
        build(&["server", "--dist", "--mcpb"]).expect(0, "wrote");
        assert_eq!(folder.join("server").metadata().unwrap().mode() & 0o777, 0o750);
    }
}

#[test]
fn a_report_replaces_only_an_earlier_one() {
    let home = fresh("outputs-report");
    server(&home, &["call", "tea", "{\"instruction\": \"x\"}", "--audit", "."]).expect(0, "");
    for _ in 0..2 {
        server(&home, &["audit", "report", "."]).expect(0, "wrote");
    }
    write(&home, "reports/compliance-report.md", "Mine.");
    server(&home, &["audit", "report", "."]).expect(2, "--force");
    assert_eq!(read(&home, "reports/compliance-report.md"), "Mine.");
    server(&home, &["audit", "report", ".", "--force"]).expect(0, "wrote");
}

#[test]
fn commands_at_once_lose_no_change() {
    let home = fresh("at-once");
    at_once(20, |number| {
        server(&home, &["token", &format!("user{number}"), "--tokens", "new/tokens"]).expect(0, "");
    });
    assert_eq!(read(&home, "new/tokens").lines().count(), 20);
    at_once(10, |number| {
        server(&home, &["install", "cursor", "--name", &format!("s{number}")]).expect(0, "wrote");
    });
    let config: Value = serde_json::from_str(&read(&home, ".cursor/mcp.json")).unwrap();
    assert_eq!(config["mcpServers"].as_object().unwrap().len(), 10);
}

#[cfg(unix)]
#[test]
fn a_rewritten_file_keeps_its_owner_its_mode_its_line_endings_and_its_links() {
    let home = fresh("rewritten");
    let issue = |name, file| server(&home, &["token", name, "--tokens", file]).expect(0, "");
    write(&home, "real", "\u{feff}# Ours.\r\n");
    fs::set_permissions(home.join("real"), PermissionsExt::from_mode(0o640)).unwrap();
    // Only root may give a file away; for anyone else the owner stays their own.
    let _ = chown(home.join("real"), Some(1234), Some(5678));
    let about = || {
        let about = home.join("real").metadata().unwrap();
        (about.uid(), about.gid(), about.mode())
    };
    let before = about();
    symlink("real", home.join("soft")).unwrap();
    issue("ann", "soft");
    fs::hard_link(home.join("real"), home.join("hard")).unwrap();
    issue("bob", "hard");
    let text = read(&home, "real");
    assert!(text.starts_with("\u{feff}# Ours.\r\nann "), "{text}");
    assert_eq!([text.matches("\r\n").count(), text.lines().count()], [3, 3]);
    assert_eq!(about(), before);

    symlink("not-yet", home.join("dangling")).unwrap();
    issue("eve", "dangling");
    assert!(read(&home, "not-yet").starts_with("eve "));
}

#[test]
fn a_strangers_entry_is_neither_taken_nor_shown() {
    let home = fresh("stranger");
    let moved = Path::new("/gone").join(KITCHEN_ON_HTTP.file_name().unwrap());
    let with = |command: &Path, args: [&str; 2]| {
        let entry = json!({"command": command, "args": args, "env": {"THEIRS": "1"}});
        write(&home, ".cursor/mcp.json", json!({"mcpServers": {"kitchen": entry}}).to_string());
    };
    for (command, status) in [(Path::new("/gone/other"), 2), (&moved, 2), (&KITCHEN, 0)] {
        with(command, ["--key", "not-for-showing"]);
        let ran = server(&home, &["install", "cursor"]).expect(status, "--name");
        assert!(!format!("{}{}", ran.out, ran.err).contains("not-for-showing"));
    }
    with(&moved, ["--tools", "search"]);
    server(&home, &["install", "cursor"]).expect(0, "wrote");
    assert!(read(&home, ".cursor/mcp.json").contains("THEIRS"));
    with("/gone/other".as_ref(), ["--tools", "search"]);
    server(&home, &["install", "cursor", "--remove"]).expect(2, "another server");
    server(&home, &["install", "cursor", "--force"]).expect(0, "wrote");
    assert!(!read(&home, ".cursor/mcp.json").contains("THEIRS"));
}

#[cfg(unix)]
#[test]
fn a_pipe_in_a_files_place_is_refused() {
    for (pipe, args) in [
        ("out/tea/SKILL.md", &["extract", "tea", "out", "--force"][..]),
        (".cursor/mcp.json", &["install", "cursor"]),
        ("logs/tool-calls.log", &["audit", "verify", "."]),
        ("logs/tool-calls.head", &["audit", "report", "."]),
        ("logs/tool-calls.000000000001.log", &["audit", "verify", "."]),
        ("bundle", &["export", "-o", "bundle"]),
        ("tokens", &["token", "ann", "--tokens", "tokens"]),
    ] {
        let home = fresh("pipes");
        fs::create_dir_all(home.join(pipe).parent().unwrap()).unwrap();
        run(command("mkfifo", &[pipe]).current_dir(&home), "").expect(0, "");
        server(&home, args).expect(2, "not a regular file");
    }
}

#[cfg(unix)]
#[test]
fn a_bundle_goes_through_a_pipe_and_never_replaces_the_current_folder() {
    let folder = fresh("piped");
    let exported = command(&*KITCHEN, &["export", "-o", "/dev/stdout"]).output().unwrap().stdout;
    write(&folder, "inner/mine.txt", "Mine.");
    let import = |output| {
        run(
            &mut skillbake(&folder.join("inner"), &["import", "-", "--force", "-o", output]),
            &exported,
        )
    };
    for output in [".", "..", "../inner"] {
        import(output).expect(2, "the current folder");
    }
    assert_eq!(folder.join("inner").read_dir().unwrap().count(), 1);
    import("new").expect(0, "imported");
}
