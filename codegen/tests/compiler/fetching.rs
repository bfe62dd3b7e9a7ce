//! Addresses, and what `add` and `update` ask of git. Every address leads to a local repository.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};
use skillbake_files::digest::Digest;

use crate::folder::{Folder, Ran, has_git, random, skill};

const URL: &str = "https://git.test/acme/kit";
const RECORD: &str = "skills/.sources/acme-kit/.skillbake-source.json";
/// What a fetch of a few skills and a listing stays below.
const LITTLE: usize = 20_000;

/// A folder in which the usual addresses of `acme/kit` lead to the repository `up`.
fn hosted(files: &[(&str, String)]) -> Folder {
    let folder = Folder::with(files);
    folder.commit("up");
    folder.git("up", "config uploadpack.allowFilter true");
    let mut config = format!("[url \"file://{}\"]\n", folder.path("up").display());
    for url in [URL, "https://github.com/acme/kit", "https://gitlab.com/acme/tree/kit"] {
        config += &format!("insteadOf = {url}\ninsteadOf = {url}.git\n");
    }
    folder.write("gitconfig", config.replace('\\', "/"));
    folder
}

fn command(folder: &Folder, line: &str) -> Command {
    for trace in ["packs", "commands"] {
        folder.write(trace, "");
    }
    let mut command = folder.command(line);
    command.env("GIT_CONFIG_GLOBAL", folder.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    command
        .env("GIT_TRACE_PACKFILE", folder.path("packs"))
        .env("GIT_TRACE", folder.path("commands"));
    command.env("GIT_ALLOW_PROTOCOL", "file");
    command
}

fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn run(folder: &Folder, line: &str) -> Ran {
    finish(&mut command(folder, line))
}

/// The bytes of the packs that the last command received.
fn received(folder: &Folder) -> usize {
    fs::read(folder.path("packs")).unwrap().len()
}

fn record(folder: &Folder, path: &str) -> Value {
    serde_json::from_str(&folder.read(path)).unwrap()
}

/// Text that does not compress, and is no secret.
fn bulk(seed: &str, lines: usize) -> String {
    let line =
        |at| Digest::of(format!("{seed}{at}").as_bytes()).0.map(|byte| byte.to_string()).join(" ");
    Vec::from_iter((0..lines).map(line)).join("\n")
}

fn drinks() -> Folder {
    hosted(&[
        ("up/hot drinks/tea/SKILL.md", skill("tea")),
        ("up/cold/juice/SKILL.md", skill("juice")),
    ])
}

#[test]
fn an_address_may_name_a_revision_and_a_folder_or_a_skill() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = drinks();
    folder.git("up", "branch fix/K-1");
    folder.git("up", "-c user.name=Test -c user.email=test@git.test tag -a -m One kit@1/b");
    let commit = folder.git("up", "rev-parse HEAD");
    let (github, gitlab) = ("https://github.com/acme/kit", "https://gitlab.com/acme/tree/kit");
    let raw = "https://raw.githubusercontent.com/acme/kit";
    let cases = [
        ("acme/kit/cold/".into(), github, "", "cold"),
        ("acme/kit@tea".into(), github, "", "tea"),
        ("github:acme/kit#fix/K-1@tea".into(), github, "fix/K-1", "tea"),
        (
            "gitlab:acme/tree/kit/-/tree/fix/K-1/cold?ref_type=heads".into(),
            gitlab,
            "fix/K-1",
            "cold",
        ),
        ("git.test/acme/kit#fix%2FK-1".into(), URL, "fix/K-1", ""),
        ("www.github.com/acme/kit?tab=readme-ov-file#usage".into(), github, "", ""),
        ("git.test/acme/kit/tree/kit@1/b/hot%20drinks".into(), URL, "kit@1/b", "hot drinks"),
        (format!("{URL}/tree/fix/K-1"), URL, "fix/K-1", ""),
        (
            format!("{URL}/blob/{commit}/cold/juice/SKILL.md?plain=1#L3"),
            URL,
            &*commit,
            "cold/juice",
        ),
        (format!("{raw}/refs/heads/fix/K-1/cold/juice/SKILL.md"), github, "fix/K-1", "cold/juice"),
    ];
    for (at, (typed, repository, rev, skills)) in cases.into_iter().enumerate() {
        run(&folder, &format!("add {typed} --name it --library {at}")).expect(0, &[]);
        let record = record(&folder, &format!("{at}/.sources/it/.skillbake-source.json"));
        let found = [&record["repository"], &record["rev"], &record["skills"][0]];
        assert_eq!(found.map(|it| it.as_str().unwrap_or("")), [repository, rev, skills], "{typed}");
        run(&folder, &format!("update --check --library {at}")).expect(0, &["up to date"]);
        assert_eq!(received(&folder), 0, "{typed}");
    }
}

#[test]
fn a_wrong_address_is_refused_with_its_cause_and_without_its_credential() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = drinks();
    for (typed, cause) in [
        ("./pu", "`./pu` is no folder"),
        ("up/cold/jiuce", "`up/cold/jiuce` is no folder; if you mean a repository"),
        ("pu/cold", "`pu/cold` is no folder here"),
        ("ext::true", "is no folder, git URL"),
        ("acme/kit#gone", "`gone` is no branch"),
        ("acme/kit#a%0Ab", "no name of a branch"),
    ] {
        run(&folder, &format!("add {typed}")).expect(2, &[cause]);
    }
    let password = random("password", 20);
    for (typed, shown) in [
        ("https://me:PW@git.test:8/a/b.git?t=PW#v1@tea", "https://git.test:8/a/b.git"),
        ("https://m.e:p/PW@git.test/a/b/", "https://git.test/a/b"),
        ("https://PW@git.test/a/b/tree/c@1/d", "https://git.test/a/b"),
        ("ssh://git:PW@git.test/a/b", "ssh://git@git.test/a/b"),
        ("git@host:a/b.git#v1@tea", "git@host:a/b.git"),
    ] {
        let ran = run(&folder, &format!("add {}", typed.replace("PW", &password)));
        assert!(!ran.expect(2, &[&format!("cannot fetch `{shown}`")]).err.contains(&password));
    }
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
fn a_second_address_keeps_to_its_folder_and_moves_no_pin() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = hosted(&[
        ("up/skills/tea/SKILL.md", skill("tea")),
        ("up/skills/jam/SKILL.md", skill("jam")),
        ("up/v2/hot/tea/SKILL.md", skill("tea") + "Second.\n"),
    ]);
    folder.git("up", "tag v1");
    run(&folder, "add acme/kit/v2 --skill jam").expect(2, &["has no skill `v2/jam`"]);
    run(&folder, "add https://github.com/acme/kit/releases/tag/v1 --list").expect(0, &["jam"]);
    run(&folder, "add acme/kit/v2@tea --rev v1").expect(0, &[]);
    assert!(folder.read("skills/.sources/acme-kit/v2/hot/tea/SKILL.md").contains("Second"));
    let page = "add https://github.com/acme/kit/tree/main/skills/jam";
    run(&folder, page).expect(0, &["jam"]);
    assert_eq!(record(&folder, RECORD)["rev"], "v1");
    folder.write("up/later.txt", "Later.");
    folder.commit("up");
    run(&folder, page).expect(2, &["follows another revision"]);
    run(&folder, "remove tea").expect(0, &[]);
    assert_eq!(record(&folder, RECORD)["skills"], json!(["skills/jam"]));
}

#[test]
fn an_update_brings_back_a_replaced_skill_and_sees_a_new_mode() {
    if !has_git() {
        return eprintln!("skipped: there is no git");
    }
    let folder = hosted(&[
        ("up/skills/tea/SKILL.md", skill("tea")),
        ("up/skills/jam/SKILL.md", skill("jam")),
        ("up/skills/jam/stir.sh", "echo\n".into()),
        ("up/.cursor/skills/tea/SKILL.md", skill("tea") + "Old.\n"),
    ]);
    for line in ["add acme/kit", "add acme/kit --skill .cursor/skills/tea", "remove tea", "update"]
    {
        run(&folder, line).expect(0, &[]);
    }
    assert!(folder.path("skills/.sources/acme-kit/skills/tea/SKILL.md").exists());
    folder.git("up", "update-index --chmod=+x skills/jam/stir.sh");
    folder.git("up", "-c user.name=Test -c user.email=test@git.test commit -m Mode");
    run(&folder, "update --check").expect(1, &["is behind"]);
}

#[test]
fn one_sources_fault_stops_no_other_and_a_skill_that_is_gone_leaves() {
    let folder = Folder::with(&[("skills/skillbake.toml", "profile = \"standard\"\n")]);
    let write = |path: &str, text: String| folder.write(&format!("{path}/SKILL.md"), text);
    write("skills/own", skill("own"));
    for (source, name) in [("lost", "jam"), ("edited", "bun"), ("greedy", "pie"), ("food", "toast")]
    {
        write(&format!("{source}/{name}"), skill(name));
        folder.run(&format!("add {source}")).expect(0, &[]);
        write(&format!("{source}/{name}"), skill(name) + "Newer.\n");
    }
    for name in ["tea", "mate", "unasked"] {
        write(&format!("drinks/{name}"), skill(name));
    }
    folder.run("add drinks --skill tea --skill mate").expect(0, &[]);
    write("skills/.sources/edited/bun", skill("bun") + "Mine.\n");
    write("greedy/own", skill("own") + "Theirs.\n");
    for path in ["lost", "drinks/mate"] {
        fs::remove_dir_all(folder.path(path)).unwrap();
    }
    folder.run("update --check").expect(2, &["`food` is behind", "mate", "`lost`"]);
    folder.run("update").expect(2, &["Removed", "mate", "`lost`", "local edits", "already means"]);
    let is_newer =
        |path| folder.read(&format!("skills/.sources/{path}/SKILL.md")).contains("Newer");
    assert_eq!(["food/toast", "edited/bun", "greedy/pie"].map(is_newer), [true, false, false]);
    assert_eq!(
        record(&folder, "skills/.sources/drinks/.skillbake-source.json")["skills"],
        json!(["tea"])
    );

    fs::remove_dir_all(folder.path("drinks/tea")).unwrap();
    folder.run("update drinks").expect(0, &["Removed", "tea", "the source is removed"]);
    assert!(!folder.path("skills/.sources/drinks").exists());
    folder.run("check").expect(0, &[]);
}

#[test]
fn after_a_removal_the_rest_is_up_to_date() {
    let folder =
        Folder::with(&[("up/tea/SKILL.md", skill("tea")), ("up/tea/notes.md", "Green.".into())]);
    for name in ["bar", "pub"] {
        folder.write(
            &format!("up/{name}/.claude-plugin/plugin.json"),
            json!({"name": name}).to_string(),
        );
        folder.write(&format!("up/{name}/skills/{name}/SKILL.md"), skill(name));
        let script = format!("up/{name}/skills/{name}/run.sh");
        folder.write(&script, "#!/bin/sh\n");
        #[cfg(unix)]
        fs::set_permissions(
            folder.path(&script),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }
    folder.run("add up --skill tea --plugin bar --plugin pub").expect(0, &[]);
    fs::remove_file(folder.path("skills/.sources/up/tea/notes.md")).unwrap();
    for name in ["bar", "pub"] {
        folder.run(&format!("remove {name}")).expect(0, &[]);
        folder.run("update --check").expect(0, &["up to date"]);
    }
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
