//! What `add` and `update` ask of git.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;
use skillbake_files::digest::Digest;

use crate::folder::{Folder, finish, has_git, random, skill};
use crate::remote::{RECORD, URL, command, drinks, hosted, received, record, run};

/// What a fetch of a few skills and a listing stays below.
const LITTLE: usize = 20_000;

/// Text that does not compress, and is no secret.
fn bulk(seed: &str, lines: usize) -> String {
    let line =
        |at| Digest::of(format!("{seed}{at}").as_bytes()).0.map(|byte| byte.to_string()).join(" ");
    Vec::from_iter((0..lines).map(line)).join("\n")
}

/// A plugin whose files are found only step by step, amid many small files that nothing needs.
fn monorepo() -> Folder {
    let manifest = json!({"name": "kit", "agents": ["./staff/one.md"]}).to_string();
    let tea = skill("tea") + "See [the steps](../../docs/0.md) and [a list](../water/list.txt).\n";
    let folder = hosted(&[
        ("up/LICENSE", "Apache License, Version 2.0".into()),
        ("up/kit/.claude-plugin/plugin.json", manifest),
        ("up/kit/.gitignore", "*.log\n".into()),
        ("up/kit/staff/one.md", skill("porter") + "Run `${CLAUDE_PLUGIN_ROOT}/tools/go.py`.\n"),
        ("up/kit/tools/go.py", "import beside\n".into()),
        ("up/kit/tools/beside.py", "print(1)\n".into()),
        ("up/kit/skills/tea/SKILL.md", tea),
        ("up/kit/skills/tea/old.log", "Ignored.".into()),
        ("up/kit/skills/water/SKILL.md", skill("water")),
        ("up/kit/skills/water/list.txt", "Still.".into()),
        ("up/kit/skills/coffee/SKILL.md", skill("coffee")),
        ("up/kit/skills/coffee/beans.txt", bulk("beans", 2000)),
    ]);
    for at in 0..12 {
        folder
            .write(&format!("up/kit/docs/{at}.md"), format!("Then [this]({}.md).", (at + 1) % 12));
    }
    for at in 0..100 {
        folder.write(&format!("up/code/{at}.c"), bulk(&at.to_string(), 30));
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../../code/7.c", folder.path("up/kit/skills/tea/linked.c"))
        .unwrap();
    folder.git("up", "add --force kit");
    folder.commit("up");
    folder
}

#[test]
fn a_partial_fetch_gives_what_a_whole_one_does_in_a_few_small_rounds() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = monorepo();
    let add = |choice: &str, library: &str| {
        let _ = fs::remove_dir_all(folder.path(library));
        run(&folder, &format!("add {URL} {choice} --library {library}")).expect(0, &[]);
        folder.files(library)
    };
    for (choice, file, is_little) in [
        ("--skill tea", "kit/docs/11.md", true),
        ("--skill porter", "kit/tools/beside.py", true),
        ("", "kit/skills/coffee/beans.txt", false),
    ] {
        folder.git("up", "config uploadpack.allowFilter true");
        let partial = add(choice, "partial");
        assert!(partial.contains_key(&format!(".sources/acme-kit/{file}")), "{choice}");
        assert_eq!(received(&folder) < LITTLE, is_little, "{choice}");
        assert!(folder.read("commands").matches("built-in: git fetch").count() <= 8);
        folder.git("up", "config uploadpack.allowFilter false");
        assert!(partial == add(choice, "whole") && received(&folder) > 10 * LITTLE, "{choice}");
    }

    // One server gives no file by its id, and the next refuses the filter.
    let expected = add("--skill tea", "whole");
    folder.git("up", "config uploadpack.allowFilter true");
    folder.write("gitconfig", folder.read("gitconfig") + "[protocol]\nversion = 0\n");
    assert!(add("--skill tea", "old") == expected);
    folder.git("up", "config uploadpackfilter.allow false");
    assert!(add("--skill tea", "strict") == expected);
}

#[test]
fn an_update_receives_only_what_is_new() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = monorepo();
    run(&folder, &format!("add {URL} --skill coffee")).expect(0, &[]);
    for line in ["update --check", "update", "update --force"] {
        run(&folder, line).expect(0, &["up to date"]);
        assert_eq!(received(&folder), 0);
    }
    folder.write("up/code/0.c", bulk("new", 2000));
    folder.commit("up");
    run(&folder, "update --check").expect(0, &["nothing that you took has changed"]);
    assert!(received(&folder) < LITTLE);
    run(&folder, "update").expect(0, &[]);

    // A record that does not say how its files were chosen may list some that are not chosen now.
    let mut old = record(&folder, RECORD);
    old.as_object_mut().unwrap().remove("choice").unwrap();
    folder.write(RECORD, old.to_string());
    run(&folder, "update --check").expect(0, &["up to date"]);
    let extra = "skills/.sources/acme-kit/stale/SKILL.md";
    folder.write(extra, skill("stale"));
    let line = format!("{}  stale/SKILL.md", Digest::of(skill("stale").as_bytes()).hex());
    old["files"].as_array_mut().unwrap().push(line.into());
    folder.write(RECORD, old.to_string());
    run(&folder, "update --check").expect(1, &["behind"]);
    run(&folder, "update").expect(0, &["stale"]);
    assert!(!folder.path(extra).exists() && record(&folder, RECORD)["choice"].is_u64());
}

#[test]
fn a_file_over_the_limit_is_left_out_of_a_partial_fetch() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = drinks();
    folder.write("up/cold/juice/film.bin", vec![0; (64 << 20) + 1]);
    folder.commit("up");
    run(&folder, &format!("add {URL} --skill juice"))
        .expect(0, &["film.bin", "larger than 64 MiB"]);
    assert_eq!(folder.files("skills/.sources/acme-kit/cold").len(), 1);
}

#[test]
fn a_repository_may_use_sha_256_and_lie_on_a_plain_web_server() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = Folder::with(&[("up/tea/SKILL.md", skill("tea")), ("up/tea/a.txt", "A.".into())]);
    folder.git("up", "init --quiet --initial-branch main --object-format=sha256");
    let commit = folder.commit("up");
    folder.git("up", "config uploadpack.allowFilter true");
    run(&folder, "add up --library long").expect(0, &[&commit[..12]]);
    assert_eq!(folder.read("long/.sources/up/tea/a.txt"), "A.");

    let folder = drinks();
    folder.git("up", "update-server-info");
    let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.path("up/.git"));
    let mut add = command(&folder, &format!("add http://{}/kit", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).concat();
            let path = head.split([' ', '?']).nth(1).unwrap_or("").trim_start_matches("/kit/");
            let (status, body) =
                fs::read(root.join(path)).map_or((404, Vec::new()), |it| (200, it));
            let head = format!("HTTP/1.0 {status} \r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    finish(add.env("GIT_ALLOW_PROTOCOL", "http").env("no_proxy", "*")).expect(0, &["juice", "tea"]);
    // One is partial and one shallow. Git has started none by itself.
    assert_eq!(folder.read("commands").matches("built-in: git fetch").count(), 3);
}

#[test]
fn a_submodule_is_named_with_the_command_that_takes_it() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let password = random("password", 20);
    let modules = format!(
        "[submodule \"a.b\"]\npath = more/db\nurl = ../db.git\n\
        [submodule \"c\"]\npath = far\nurl = https://me:{password}@far.test/c\n"
    );
    let folder = hosted(&[("up/.gitmodules", modules)]);
    let commit = folder.git("up", "rev-parse HEAD");
    for path in ["more/db", "far"] {
        fs::create_dir_all(folder.path("up").join(path)).unwrap();
        folder.git("up", &format!("update-index --add --cacheinfo 160000,{commit},{path}"));
    }
    folder.commit("up");
    let db = format!("`skillbake add https://git.test/acme/db.git --rev {commit}`");
    let ran =
        run(&folder, &format!("add {URL}")).expect(2, &["no skill", "https://far.test/c", &db]);
    assert!(!ran.err.contains(&password));

    folder.write("up/more/tea/SKILL.md", skill("tea"));
    folder.commit("up");
    run(&folder, &format!("add {URL} --skill db")).expect(2, &["no skill `db`", &db, "far"]);
    let ran = run(&folder, &format!("add {URL} --skill more")).expect(0, &["more/db", &db]);
    assert!(!ran.out.contains("far.test"));

    let source = json!({"source": "git-subdir", "url": URL, "path": "more"});
    let listing = json!({"plugins": [{"name": "kit", "source": source}]});
    folder.write("up/.claude-plugin/marketplace.json", listing.to_string());
    folder.commit("up");
    run(&folder, &format!("add {URL} --plugin kit --library other")).expect(0, &["added `kit`"]);
}

#[test]
#[cfg(unix)]
fn git_lfs_is_asked_once_for_the_files_that_are_taken() {
    use std::os::unix::fs::PermissionsExt;

    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let digest = |content: &str| Digest::of(content.as_bytes()).hex();
    let pointer = |content: &str| {
        let version = "version https://git-lfs.github.com/spec/v1";
        format!("{version}\noid sha256:{}\nsize {}\n", digest(content), content.len())
    };
    let folder = hosted(&[
        ("up/tea/SKILL.md", skill("tea")),
        ("up/tea/a.txt", pointer("A.")),
        ("up/tea/b.txt", pointer("B.")),
        ("up/jam/SKILL.md", skill("jam")),
        ("up/jam/c.txt", pointer("C.")),
    ]);
    for content in ["A.", "B."] {
        let id = digest(content);
        folder.write(&format!("lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]), content);
    }
    let with_lfs = |script: &str, line: &str| {
        folder.write("bin/git-lfs", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(folder.path("bin/git-lfs"), fs::Permissions::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
        finish(command(&folder, line).env("PATH", path).env("HERE", folder.path("")))
    };
    let broken = "echo over quota >&2; exit 2";
    with_lfs(broken, &format!("add {URL} --skill tea")).expect(0, &["2 files", "over quota"]);
    let working =
        r#"for tree; do :; done; git ls-tree "$tree" >>"$HERE/asked"; cp -R "$HERE/lfs" ."#;
    with_lfs(working, "update").expect(0, &[]);
    assert_eq!(folder.read("asked").lines().count(), 2);

    // What is here already needs no Git LFS.
    folder.write("up/tea/SKILL.md", skill("tea") + "Newer.\n");
    folder.commit("up");
    with_lfs(broken, "update").expect(0, &[]);
    assert_eq!(folder.read("skills/.sources/acme-kit/tea/b.txt"), "B.");
}
