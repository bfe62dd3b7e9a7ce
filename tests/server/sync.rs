//! `sync`, in a temporary home.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::client::{Ran, assert_has, command, run};
use crate::fixture::{KITCHEN, build, fresh, read, skill, write};

fn sync(server: &Path, home: &Path, args: &[&str]) -> Ran {
    let project = home.join("project");
    fs::create_dir_all(&project).unwrap();
    run(
        command(server, &["sync"]).args(args).env_clear().env("HOME", home).current_dir(project),
        "",
    )
}

#[cfg(unix)]
#[test]
fn each_client_gets_the_skills_in_its_own_folder_and_loses_them_again() {
    for (client, user, project) in [
        ("claude-code", ".claude", ".claude"),
        ("codex", ".agents", ".agents"),
        ("gemini", ".gemini", ".gemini"),
        ("opencode", ".config/opencode", ".opencode"),
        ("copilot", ".copilot", ".github"),
        ("vscode", ".copilot", ".github"),
        ("cursor", ".cursor", ".cursor"),
        ("windsurf", ".codeium/windsurf", ".windsurf"),
        ("zed", ".agents", ".agents"),
    ] {
        let home = fresh("sync-clients");
        for (scope, folder) in
            [("user", home.join(user)), ("project", home.join("project").join(project))]
        {
            let sync = |more: &[&str]| {
                sync(&KITCHEN, &home, &[&[client, "--scope", scope], more].concat())
            };
            let skills = folder.join("skills");
            sync(&["--check"]).expect(1, "tea/SKILL.md is missing");
            assert!(!skills.exists());
            sync(&[]).expect(0, "written");
            assert_has(&read(&skills, "kettle/SKILL.md"), &["name: \"kettle\""]);
            assert_ne!(
                skills.join("tea/scripts/timer.sh").metadata().unwrap().permissions().mode()
                    & 0o100,
                0
            );
            assert_eq!(skills.join("knife/agents/openai.yaml").exists(), user == ".agents");
            sync(&["--check"]).expect(0, "matches");
            sync(&[]).expect(0, "0 files written, 0 removed");
            sync(&["--remove"]).expect(0, "removed");
            assert_eq!(fs::read_dir(&skills).unwrap().count(), 0);
        }
    }
    sync(&KITCHEN, &fresh("sync-clients"), &["claude-desktop"]).expect(2, "no folder of skills");
}

#[cfg(unix)]
#[test]
fn only_claude_code_is_left_its_variable_for_the_skills_folder() {
    let library = fresh("sync-variable-library");
    let grant = "allowed-tools: Bash(${CLAUDE_SKILL_DIR}/draw.sh *)\n";
    let body = "Run `\"${CLAUDE_SKILL_DIR}/draw.sh\"` on $CLAUDE_SKILL_DIR/docs/key.md. \
        `cd \"$CLAUDE_SKILL_DIR\"; rm ${CLAUDE_SKILL_DIR}/tmp/*; echo $CLAUDE_SKILL_DIRS`";
    let (original, script) = (skill("maps", "Maps.", grant, body), "echo $CLAUDE_SKILL_DIR\n");
    write(&library, "maps/SKILL.md", &original);
    write(&library, "maps/draw.sh", script);
    write(&library, "maps/docs/key.md", "See ${CLAUDE_SKILL_DIR}/draw.sh.\r\n");
    let server = build(&library, "sync-variable", &["--profile", "standard"]);
    let home = fresh("sync variable");
    let project = home.join("project");
    let in_project =
        |args: &[&str]| sync(&server, &home, &[args, &["--scope", "project"]].concat());

    in_project(&["claude-code"]).expect(0, "3 files written");
    assert!(read(&project, ".claude/skills/maps/SKILL.md").ends_with(&format!("{body}\n")));
    in_project(&["codex"]).expect(0, "3 files written");
    assert_has(
        &read(&project, ".agents/skills/maps/SKILL.md"),
        &[
            "Bash(${CLAUDE_SKILL_DIR}/draw.sh *)",
            "Run `\"./draw.sh\"` on docs/key.md.",
            "`cd \"<skill-folder>\"; rm <skill-folder>/tmp/*; echo $CLAUDE_SKILL_DIRS`",
            "start at the folder that holds this SKILL.md",
        ],
    );
    assert_eq!(read(&project, ".agents/skills/maps/docs/key.md"), "See ./draw.sh.\r\n");
    assert_eq!(read(&project, ".agents/skills/maps/draw.sh"), script);
    in_project(&["zed"]).expect(0, "0 files written");

    let elsewhere = fresh("sync-variable-moved");
    fs::rename(&project, elsewhere.join("project")).unwrap();
    sync(&server, &elsewhere, &["codex", "--scope", "project", "--check"]).expect(0, "matches");

    fs::create_dir_all(project.join(".claude")).unwrap();
    symlink(".claude", project.join(".agents")).unwrap();
    in_project(&["codex"]).expect(0, "3 files written");
    in_project(&["claude-code"]).expect(0, "0 files written");
    assert_has(
        &read(&project, ".agents/skills/maps/SKILL.md"),
        &[body, "`${CLAUDE_SKILL_DIR}` is the folder that holds"],
    );
}

#[test]
fn a_skill_stays_while_any_role_has_synced_it() {
    let home = fresh("sync-agent");
    let (host, porter) = (["cursor", "--agent", "host"], ["cursor", "--agent", "porter"]);
    let sync = |role: &[&str], more: &[&str]| sync(&KITCHEN, &home, &[role, more].concat());
    let there =
        || ["kettle", "tea", "knife"].map(|it| home.join(".cursor/skills").join(it).exists());
    sync(&porter, &[]).expect(0, "written");
    assert_eq!(there(), [true, false, false]);
    sync(&host, &[]).expect(0, "0 removed");
    sync(&["cursor"], &[]).expect(0, "0 files written");
    assert_eq!(there(), [true, true, false]);
    sync(&["cursor"], &["--all"]).expect(0, "written");
    sync(&porter, &[]).expect(0, "synced for another team or agent");
    sync(&porter, &["--check"]).expect(0, "matches");
    assert_eq!(there(), [true, true, true]);
    sync(&["cursor"], &["--remove"]).expect(0, "");
    assert_eq!(there(), [true, true, false]);
    sync(&host, &["--remove"]).expect(0, "");
    assert_eq!(there(), [true, false, false]);
    sync(&porter, &["--remove"]).expect(0, "");
    assert_eq!(home.join(".cursor/skills").read_dir().unwrap().count(), 0);
}

#[test]
fn a_skill_for_the_user_alone_is_kept_from_a_client_that_would_offer_it() {
    let home = fresh("sync-user-only");
    sync(&KITCHEN, &home, &["gemini"]).expect(0, "left out 1 skill for the user alone");
    let there = ["tea", "knife"].map(|it| home.join(".gemini/skills").join(it).exists());
    assert_eq!(there, [true, false]);
    sync(&KITCHEN, &home, &["gemini", "--check"]).expect(0, "matches");
}

#[test]
fn a_manifest_without_roles_is_an_agents_own_only_if_it_could_have_written_it() {
    for (first, stays) in [(&["codex"][..], true), (&["codex", "--agent", "porter"], false)] {
        let home = fresh("sync-no-roles");
        let (skills, file) = (home.join(".agents/skills"), ".skillbake-kitchen.json");
        sync(&KITCHEN, &home, first).expect(0, "");
        write(&skills, file, read(&skills, file).replace("\"roles\"", "\"unknown\""));
        sync(&KITCHEN, &home, &["codex", "--agent", "porter", "--remove"]).expect(0, "");
        assert_eq!(["kettle", "tea"].map(|it| skills.join(it).exists()), [stays; 2]);
    }
}

#[test]
fn a_second_library_of_the_same_name_removes_nothing_without_force() {
    let bake = |name: &str, skills: &[&str]| {
        let library = fresh("sync-twin-library");
        for it in skills {
            write(&library, &format!("{it}/SKILL.md"), skill(it, "A.", "", "Do it."));
        }
        build(&library, name, &["--profile", "standard"])
    };
    let (first, other) = (bake("sync-first", &["tea", "pot"]), bake("sync-other", &["roses"]));
    let home = fresh("sync-twins");
    let there = || ["tea", "pot", "roses"].map(|it| home.join(".agents/skills").join(it).exists());
    sync(&first, &home, &["codex"]).expect(0, "");
    sync(&other, &home, &["codex"]).expect(2, "2 of the 2 skills");
    sync(&other, &home, &["codex", "--remove"]).expect(2, "another library");
    sync(&other, &home, &["codex", "--name", "garden"]).expect(0, "");
    let half = bake("sync-next", &["tea"]);
    sync(&half, &home, &["codex"]).expect(2, "1 of the 2 skills");
    sync(&half, &home, &["codex", "--force"]).expect(0, "1 removed");
    assert_eq!(there(), [true, false, true]);
    sync(&other, &home, &["codex", "--force"]).expect(0, "1 removed");
    assert_eq!(there(), [false, false, true]);

    let home = fresh("sync-named");
    sync(&first, &home, &["codex", "--name", "own"]).expect(0, "");
    sync(&half, &home, &["codex", "--name", "own"]).expect(0, "1 removed");
}

#[test]
fn a_skill_stays_while_any_library_has_synced_it() {
    let bake = |name: &str, own: &str, text: &str| {
        let library = fresh("sync-shared-library");
        write(&library, &format!("{own}/SKILL.md"), skill(own, "A.", "", "Do it."));
        write(&library, "common/SKILL.md", skill("common", "A.", "", text));
        build(&library, name, &["--profile", "standard"])
    };
    let (aa, bb) = (bake("sync-aa", "tea", "Old."), bake("sync-bb", "roses", "Old."));
    let newer = bake("sync-bb-newer", "roses", "New.");
    let home = fresh("sync-shared");
    let sync = |server: &Path, name: &str, more: &[&str]| {
        sync(server, &home, &[&["codex", "--name", name], more].concat())
    };
    let skills = home.join(".agents/skills");
    let common = || read(&skills, "common/SKILL.md");
    let conflict = "common differs from the one that `aa` has synced";
    sync(&aa, "aa", &[]).expect(0, "");
    sync(&newer, "bb", &[]).expect(1, conflict);
    sync(&bb, "bb", &[]).expect(0, "0 files written");
    sync(&newer, "bb", &[]).expect(1, conflict);
    sync(&aa, "aa", &["--remove"]).expect(0, "kept common, which `bb` has synced too");
    assert!(common().contains("Old.") && !skills.join("tea").exists());
    sync(&newer, "bb", &[]).expect(0, "1 file written");
    sync(&aa, "aa", &[]).expect(1, "the one that `bb` has synced");
    assert!(common().contains("New."));
    sync(&aa, "aa", &["--force"]).expect(0, "1 file written");
    sync(&newer, "bb", &["--remove"]).expect(0, "kept common");
    assert!(common().contains("Old."));
    sync(&aa, "aa", &["--remove"]).expect(0, "");
    assert_eq!(skills.read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn only_what_it_wrote_is_changed_and_an_edit_is_kept() {
    let (library, home) = (fresh("sync-library"), fresh("sync-home"));
    let bake = |version: &str, names: &[&str]| {
        let library = library.join(version);
        for name in names {
            write(&library, &format!("{name}/SKILL.md"), skill(name, "A.", "", version));
            write(&library, &format!("{name}/notes/a.md"), format!("{version}\n"));
        }
        build(&library, &format!("sync-{version}"), &["--profile", "standard"])
    };
    let first = bake("one", &["edited", "gone", "gone-edited", "linked", "mine", "plain"]);
    let second = bake("two", &["edited", "linked", "mine", "plain"]);
    let skills = home.join(".agents/skills");
    write(&skills, "mine/SKILL.md", "my own");
    write(&skills, "other/SKILL.md", "not in the library");
    sync(&first, &home, &["codex"]).expect(1, "mine was not written by `sync`");
    assert!(!skills.join("mine/notes").exists());

    write(&skills, "edited/SKILL.md", "my edit");
    write(&skills, "gone-edited/SKILL.md", "my edit");
    write(&skills, "gone/extra.sh", "mine too");
    write(&skills, "plain/notes/a.md", "one\r\n");
    fs::rename(skills.join("linked/notes"), home.join("elsewhere")).unwrap();
    symlink(home.join("elsewhere"), skills.join("linked/notes")).unwrap();
    let drift = sync(&first, &home, &["codex", "--check"])
        .expect(1, "gone/extra.sh is not from the library");
    assert!(!drift.out.contains("plain"), "{}", drift.out);

    sync(&second, &home, &["codex"]).expect(1, "edited/SKILL.md was edited here");
    for (path, text) in [
        ("edited/SKILL.md", "my edit"),
        ("gone-edited/SKILL.md", "my edit"),
        ("plain/notes/a.md", "two\n"),
    ] {
        assert_eq!(read(&skills, path), text);
    }
    assert!(!skills.join("gone/SKILL.md").exists() && !skills.join("gone/notes").exists());

    sync(&second, &home, &["codex", "--force"]).expect(1, "linked/notes/a.md was not written");
    assert!(
        read(&skills, "edited/SKILL.md").ends_with("two\n") && !skills.join("gone-edited").exists()
    );
    sync(&second, &home, &["codex", "--remove", "--force"]);
    for (path, text) in [
        ("mine/SKILL.md", "my own"),
        ("other/SKILL.md", "not in the library"),
        ("gone/extra.sh", "mine too"),
        ("../../elsewhere/a.md", "one\n"),
    ] {
        assert_eq!(read(&skills, path), text);
    }
    assert!(!skills.join("plain").exists());
}

#[test]
fn a_file_whose_name_changes_only_in_case_is_written_again() {
    let home = fresh("sync-case-home");
    let [first, second] = ["Ref.md", "ref.md"].map(|name| {
        let library = fresh("sync-case");
        write(&library, "tea/SKILL.md", skill("tea", "A.", "", "Brew."));
        write(&library, &format!("tea/{name}"), name);
        build(&library, &format!("sync-case-{}", name.as_bytes()[0]), &["--profile", "standard"])
    });
    sync(&first, &home, &["codex"]).expect(0, "");
    // On a disk that ignores case, the file has both names already.
    let tea = home.join(".agents/skills/tea");
    if !tea.join("ref.md").exists() {
        fs::hard_link(tea.join("Ref.md"), tea.join("ref.md")).unwrap();
    }
    sync(&second, &home, &["codex"]).expect(0, "");
    assert_eq!((read(&tea, "ref.md"), tea.read_dir().unwrap().count()), ("ref.md".into(), 2));
}

#[test]
fn a_manifest_that_cannot_be_trusted_changes_nothing() {
    let home = fresh("sync-manifest");
    write(&home, "precious", "");
    for (manifest, says) in [
        ("<<<<<<< HEAD", "is damaged"),
        (r#"{"version": 3}"#, "newer skillbake"),
        (
            r#"{"version": 1, "library": "", "files": {"a/../../../precious": []}}"#,
            "does not lead into",
        ),
    ] {
        write(&home, ".agents/skills/.skillbake-kitchen.json", manifest);
        sync(&KITCHEN, &home, &["codex", "--force"]).expect(2, says);
        assert!(home.join("precious").exists() && !home.join(".agents/skills/tea").exists());
    }
}
