//! Libraries as git and editors leave them on a disk.

use serde_json::Value;

use crate::folder::{Folder, has_git, random, rules, skill};

fn files(report: &Value) -> Vec<&str> {
    report["skills"][0]["files"].as_array().unwrap().iter().flat_map(Value::as_str).collect()
}

#[cfg(unix)]
#[test]
fn links_that_git_wrote_as_files_give_what_the_links_give() {
    if !has_git() {
        return;
    }
    let links = [
        (".gemini/skills/tea/SKILL.md", "../../../kitchen/tea/SKILL.md"),
        (".claude/skills", "../kitchen"),
        (".codex/skills/tea", "../../.claude/skills/tea"),
        (".cursor/gone/SKILL.md", "../../kitchen/gone/SKILL.md"),
        ("kitchen/tea/water.md", "../../shared/water.md"),
        ("kitchen/tea/all", "../../shared"),
        ("kitchen/tea/outside.md", "../../../outside.md"),
        ("agents/host.md", "../shared/host.md"),
    ];
    let library = |as_files: bool| {
        let folder = Folder::with(&[
            (
                "skills/skillbake.toml",
                "agents = \"agents\"\n[rules]\npath-escape = \"warn\"\n".into(),
            ),
            ("skills/kitchen/tea/SKILL.md", skill("tea")),
            ("skills/kitchen/tea/start.txt", "water.md\n".into()),
            ("skills/kitchen/tea/plain.txt", "start.txt".into()),
            ("skills/shared/water.md", "Soft.\n".into()),
            ("skills/shared/host.md", skill("host")),
            ("outside.md", "Private.\n".into()),
        ]);
        for (link, target) in links {
            let link = format!("skills/{link}");
            folder.write(&link, target);
            std::fs::remove_file(folder.path(&link)).unwrap();
            std::os::unix::fs::symlink(target, folder.path(&link)).unwrap();
        }
        folder.commit("");
        if as_files {
            std::fs::remove_dir_all(folder.path("skills")).unwrap();
            folder.git("", "config core.symlinks false");
            folder.git("", "checkout --quiet -- .");
        }
        folder
    };
    let (linked, written) = (library(false), library(true));
    let report = written.report("--profile standard");
    assert_eq!(report, linked.report("--profile standard"));
    assert_eq!(
        files(&report),
        ["SKILL.md", "all/host.md", "all/water.md", "plain.txt", "start.txt", "water.md"]
    );
    assert_eq!(written.run("fix").out, linked.run("fix").out);
    for (link, target) in links {
        assert_eq!(written.read(&format!("skills/{link}")), target);
    }
    let lock = |folder: &Folder| {
        folder.run("lock --profile standard");
        folder.read("skills/skillbake.lock")
    };
    assert_eq!(lock(&written), lock(&linked));
}

#[test]
fn a_file_that_names_its_neighbour_keeps_its_own_content() {
    for is_repository in [false, has_git()] {
        let folder = Folder::with(&[
            ("skills/tea/SKILL.md", skill("tea")),
            ("skills/tea/entry.txt", "../../outside.md".into()),
            ("outside.md", "Private.".into()),
        ]);
        if is_repository {
            folder.commit("");
        }
        let report = folder.report("--profile standard");
        assert_eq!((files(&report), rules(&report)), (vec!["SKILL.md", "entry.txt"], vec![]));
    }
}

#[cfg(unix)]
#[test]
fn git_gives_the_modes_that_a_checkout_has_lost() {
    use std::os::unix::fs::PermissionsExt;

    if !has_git() {
        return;
    }
    let folder = Folder::with(&[
        ("up/tea/SKILL.md", skill("tea")),
        ("up/tea/runs.sh", "echo hot\n".into()),
        ("up/tea/rests.sh", "#!/bin/sh\n".into()),
    ]);
    let set = |path: &str, mode| {
        std::fs::set_permissions(folder.path(path), PermissionsExt::from_mode(mode)).unwrap();
    };
    let locked = |library: &str| {
        folder.run(&format!("lock {library} --profile standard")).expect(0, &[]);
        folder.read(&format!("{library}/skillbake.lock"))
    };
    set("up/tea/runs.sh", 0o755);
    folder.commit("up");
    folder.write("up/tea/new.sh", "#!/bin/sh\n");
    let with_modes = locked("up");
    for (name, mode) in [("runs", 0o644), ("rests", 0o755), ("new", 0o755)] {
        set(&format!("up/tea/{name}.sh"), mode);
    }
    assert_ne!(locked("up"), with_modes);

    // The repository's config must not get a program run.
    folder.write("monitor", format!("#!/bin/sh\ntouch {}\n", folder.path("ran").display()));
    set("monitor", 0o755);
    folder.git("up", &format!("config core.fsmonitor {}", folder.path("monitor").display()));
    folder.git("up", "config core.fileMode false");
    assert_eq!(locked("up"), with_modes);
    assert!(!folder.path("ran").exists());

    folder.run("add up").expect(0, &[]);
    let record = folder.read("skills/.sources/up/.skillbake-source.json");
    let record: Value = serde_json::from_str(&record).unwrap();
    assert_eq!(record["executable"], serde_json::json!(["tea/runs.sh"]));
    let as_added = locked("skills");
    set("skills/.sources/up/tea/runs.sh", 0o644);
    assert_eq!(locked("skills"), as_added);
}

#[test]
fn a_file_that_is_parsed_is_refused_past_its_limit() {
    for (path, mebibytes) in [
        ("skillbake.toml", 2),
        ("skills-registry.json", 16),
        (".sources/up/.skillbake-source.json", 32),
        (".claude-plugin/plugin.json", 1),
        ("tea/evals/questions.json", 2),
    ] {
        let folder = Folder::with(&[("skills/tea/SKILL.md", skill("tea"))]);
        folder.write(&format!("skills/{path}"), vec![b' '; (mebibytes << 20) + 1]);
        let ran =
            folder.run(if path.contains("evals") { "test --profile standard" } else { "check" });
        let said = format!("{}{}", ran.out, ran.err).replace(".0 MiB", " MiB");
        assert!(ran.status != 0 && said.contains(&format!(" {mebibytes} MiB")), "{said}");
        assert!(said.contains(path), "{said}");
    }
}

#[test]
fn a_gitignore_counts_however_it_was_saved() {
    let utf16: Vec<_> = "\u{feff}*.log\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [&b"\xef\xbb\xbf*.log\r\n"[..], b"# caf\xe9\r\n[\r\n*.log  \r\n", &utf16] {
        let folder = Folder::with(&[("skills/tea/SKILL.md", skill("tea"))]);
        folder.write("skills/tea/run.log", "Private.");
        folder.write("skills/.gitignore", saved);
        assert_eq!(files(&folder.report("")), ["SKILL.md"]);
    }
}

#[test]
fn a_key_in_der_is_a_secret_under_any_name_and_a_certificate_is_not() {
    let body = Vec::from_iter((0..7).flat_map(|at| skillbake_files::digest::Digest::of(&[at]).0));
    let der = |start: &[u8]| [b"\x30\x81\xd0", start, &body].concat();
    let folder = Folder::with(&[("skills/tea/SKILL.md", skill("tea"))]);
    folder.write("skills/tea/certificate.der", der(b"\x30\x81\xa0\xa0\x03\x02\x01\x02"));
    folder.write("skills/tea/public.der", der(b"\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01"));
    for (name, start) in [
        ("pkcs1", &b"\x02\x01\x00\x02\x81"[..]),
        ("pkcs8", b"\x02\x01\x00\x30\x0d"),
        ("pkcs12", b"\x02\x01\x03\x30\x81"),
        ("sec1", b"\x02\x01\x01\x04\x20"),
        ("encrypted", b"\x30\x57\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d"),
    ] {
        folder.write(&format!("skills/tea/{name}.bin"), der(start));
    }
    let report = folder.report("--profile standard");
    assert_eq!(rules(&report), ["no-secrets-in-code"; 5]);
    assert_eq!(report["summary"]["passed"], false);
}

#[test]
fn every_rule_has_its_level_unless_the_config_sets_another() {
    let text = format!("{}token: {}\n", skill("tea"), random("levels", 24));
    let folder = Folder::with(&[("skills/tea/SKILL.md", text)]);
    for (config, levels) in [
        ("", ["warning", "warning"]),
        ("edition = 1", ["warning", "warning"]),
        ("[rules]\nunused-exclude = \"error\"\npossible-secret = \"note\"", ["error", "note"]),
    ] {
        folder.write("skills/skillbake.toml", format!("exclude = [\"gone\"]\n{config}"));
        let report = folder.report("--profile standard --deny-warnings");
        assert_eq!(rules(&report), ["unused-exclude", "possible-secret"]);
        assert_eq!([0, 1].map(|at| &report["diagnostics"][at]["level"]), levels, "{config}");
        assert_eq!(report["summary"]["passed"], false);
    }
}

#[test]
fn a_lock_file_keeps_its_line_endings() {
    let folder = Folder::with(&[("skills/tea/SKILL.md", skill("tea"))]);
    folder.run("lock --profile standard");
    let lock = "skills/skillbake.lock";
    folder.write(lock, folder.read(lock).replace('\n', "\r\n"));
    assert!(folder.run("lock --profile standard").out.contains("is up to date"));
    folder.write("skills/pot/SKILL.md", skill("pot"));
    assert!(folder.run("lock --profile standard").out.contains("wrote"));
    assert_eq!(folder.read(lock).matches('\n').count(), folder.read(lock).matches("\r\n").count());
    folder.write(lock, "{\"version\": 99}");
    assert!(folder.run("lock --profile standard").err.contains("--force"));
    assert_eq!(folder.run("lock --profile standard --force").status, 0);
}
