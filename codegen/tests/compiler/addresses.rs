//! The forms of a source's address.

use serde_json::json;

use crate::folder::{has_git, random, skill};
use crate::remote::{RECORD, URL, drinks, hosted, received, record, run};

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
