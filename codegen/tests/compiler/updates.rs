//! What `update` makes of a source that has changed, lost a skill or failed.

use std::fs;

use serde_json::json;

use crate::folder::{Folder, has_git, skill};
use crate::remote::{hosted, record, run};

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
