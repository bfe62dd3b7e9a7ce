//! `init`, `new`, `fix` and `lock`.

use std::fs;

use crate::folder::{Folder, rules, skill};

#[test]
fn fix_only_inserts_and_keeps_each_files_form() {
    let text = "---\nname: tea\ndescription: Brew thé --> hot. Use when thirsty.\n---\n# Tea\r\n\nSteep.  \n\n## Pour\nSlowly.";
    let utf16 = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let crlf = text.replace("\r\n", "\n").replace('\n', "\r\n");
    for (before, newline) in [
        (text.into(), &b"\n"[..]),
        (format!("\u{feff}{crlf}").into(), b"\r\n"),
        (utf16(&crlf), b"\r\0\n\0"),
    ] {
        let folder = Folder::with(&[("skills/tea/SKILL.md", &before)]);
        let file = folder.path("skills/tea/SKILL.md");
        assert!(folder.run("fix --diff").out.contains("+WHY = Use when thirsty."));
        assert_eq!(fs::read(&file).unwrap(), before);
        assert_eq!(folder.run("fix").status, 0);

        let after = fs::read(&file).unwrap();
        let kept = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        assert!(
            memchr::memmem::find(&after[kept..], &before[kept..]).is_some(),
            "the rest of the file is there in one piece"
        );
        let added = |pattern: &[u8]| {
            memchr::memmem::find_iter(&after, pattern).count()
                - memchr::memmem::find_iter(&before, pattern).count()
        };
        assert_eq!(added(newline), added(b"\n"), "new lines end as the file's do");
        assert!(folder.run("fix").out.contains("changed 0 files"));
        assert_eq!(fs::read(&file).unwrap(), after);
    }
}

#[test]
fn fix_leaves_a_vendored_layer_and_what_it_cannot_know() {
    let no_description = "---\nname: pot\n---\nWarm it.\n";
    let folder = Folder::with(&[
        ("skills/skillbake.toml", "[[layer]]\npath = \"../vendor\"\n".into()),
        ("skills/pot/SKILL.md", no_description.into()),
        ("skills/a/tea/SKILL.md", skill("tea")),
        ("skills/b/tea/SKILL.md", skill("tea")),
        ("skills/fence/SKILL.md", skill("fence") + "```\nnever closed"),
        ("vendor/cup/SKILL.md", skill("cup")),
    ]);
    assert_eq!(folder.run("fix").status, 1);
    assert_eq!(folder.read("vendor/cup/SKILL.md"), skill("cup"));
    assert!(!folder.read("skills/pot/SKILL.md").contains("LEEWAY"));
    assert_eq!(folder.read("skills/a/tea/SKILL.md"), folder.read("skills/b/tea/SKILL.md"));
    assert_eq!(
        rules(&folder.report("")),
        ["documentation", "headers-required", "headers-required", "tags-required"]
    );
}

#[test]
fn init_and_new_give_a_library_that_passes_and_overwrite_nothing() {
    let folder = Folder::with(&[("theirs/tea/SKILL.md", skill("tea"))]);
    for line in [
        "init skills",
        "new drinks/green-tea",
        "new 42",
        "init theirs",
        "new pot theirs",
        "init starter --starter",
    ] {
        assert_eq!(folder.run(line).status, 0, "{line}");
    }
    for (library, unfilled) in [("skills", 2), ("theirs", 1), ("starter", 0)] {
        assert_eq!(rules(&folder.report(library)), vec!["unfilled-template"; unfilled]);
    }
    assert!(folder.read("skills/42/SKILL.md").contains("LEEWAY"));
    let plain = folder.read("theirs/pot/SKILL.md");
    assert!(!plain.contains("LEEWAY") && !plain.contains("## Tags"), "{plain}");
    assert!(folder.read("theirs/skillbake.toml").contains("profile = \"standard\""));
    assert_eq!(folder.report("starter")["skills"].as_array().unwrap().len(), 46);
    for line in
        ["new green-tea", "new Tea", "new ../tea", "new skill-load", "init theirs --starter"]
    {
        assert_eq!(folder.run(line).status, 2, "{line}");
    }
    folder.write("skills/skillbake.toml", "# mine");
    folder.run("init");
    assert_eq!(folder.read("skills/skillbake.toml"), "# mine");
}

#[test]
fn init_names_a_library_after_its_project() {
    for (project, line, library, name) in [
        ("Tea Shop", "init", "skills", "\"tea-shop\""),
        ("a", "init .claude/skills", ".claude/skills", "\"a\""),
        ("b", "init lib", "lib", "\"b-lib\""),
        ("c/skills", "init .", ".", "\"c\""),
        ("d", "init --starter", "skills", "\"d\""),
        ("a-project-with-a-very-long-name", "init", "skills", "\"a-project-with-a-ve-"),
    ] {
        let folder = Folder::with(&[(&format!("{project}/.keep"), "")]);
        let ran = folder.command(line).current_dir(folder.path(project)).output().unwrap();
        assert!(ran.status.success(), "{ran:?}");
        let config = folder.read(&format!("{project}/{library}/skillbake.toml"));
        assert!(config.contains(&format!("\nname = {name}")), "{config}");
    }
}

#[test]
fn a_lock_does_not_depend_on_where_the_library_lies() {
    let config = "profile = \"standard\"\n[skill.\"skills/tea\"]\ntags = [\"hot\"]\n";
    let folder =
        Folder::with(&[("a/tea/SKILL.md", skill("tea")), ("a/skillbake.toml", config.into())]);
    assert_eq!(folder.run("lock a").status, 0);
    fs::rename(folder.path("a"), folder.path("b")).unwrap();
    folder.write("b/skillbake.toml", format!("# A comment.\n{config}"));
    folder.write("b/skillbake.lock", folder.read("b/skillbake.lock").replace('\n', "\r\n"));
    assert_eq!(folder.run("check b --locked --deny-warnings").status, 0);
    folder.write(
        "b/skillbake.lock",
        folder.read("b/skillbake.lock").replace("\"version\": 3", "\"version\": 99"),
    );
    assert!(folder.run("check b --locked").out.contains("update skillbake"));
}

#[test]
fn fix_adds_nothing_after_a_headers_comment_has_closed() {
    let text = "---\nname: tea\ndescription: Tea.\ntags: [a]\n---\n<!-- LEEWAY HEADER - DO NOT REMOVE -->\nSteep.\n";
    let folder = Folder::with(&[("skills/tea/SKILL.md", text)]);
    assert_eq!((folder.run("fix").status, &*folder.read("skills/tea/SKILL.md")), (1, text));
}

#[test]
fn fix_keeps_the_licence_that_the_librarys_file_gives() {
    let folder = Folder::with(&[
        ("skills/skillbake.toml", "profile = \"standard\"\nlicenses = [\"Apache-2.0\"]".into()),
        ("skills/LICENSE", "Apache License\nVersion 2.0".into()),
        ("skills/tea/SKILL.md", skill("tea")),
    ]);
    assert_eq!(folder.run("fix").status, 0);
    assert_eq!(folder.report("")["skills"][0]["license"], "Apache-2.0");
}

#[test]
fn the_wrong_folder_is_neither_adopted_nor_fixed() {
    let folder = Folder::with(&[
        ("lib/skillbake.toml", "profile = \"standard\"".into()),
        ("lib/drinks/tea/SKILL.md", skill("tea")),
    ]);
    for (line, says) in [("init", "skillbake init ."), ("fix lib/drinks", "part of the library")] {
        let ran = folder.run(line);
        assert!(ran.status == 2 && ran.err.contains(says), "{}", ran.err);
    }
    assert!(folder.run("check .").out.contains("a config is read only at the root"));
    assert_eq!(
        (folder.path("skills").exists(), folder.read("lib/drinks/tea/SKILL.md")),
        (false, skill("tea"))
    );
}

#[test]
fn a_library_passes_its_lock_file_in_a_clone_that_converts_line_endings() {
    if !crate::folder::has_git() {
        return;
    }
    let config = "profile = \"standard\"\n[[layer]]\npath = \"../their skills\"\n";
    let folder = Folder::with(&[
        ("project/.gitattributes", "* text=auto".to_owned()),
        ("project/LICENSE", "Ours.\nAll of it.\n".into()),
        ("project/skills/skillbake.toml", config.into()),
        ("project/skills/tea/SKILL.md", skill("tea")),
        ("project/skills/tea/.gitattributes", "*.md text".into()),
        ("project/their skills/pot/SKILL.md", skill("pot")),
    ]);
    folder.commit("project");
    folder.git("", "clone --quiet --config core.autocrlf=true project early");
    folder.run("lock early/skills").expect(2, &["has CRLF here and LF in git"]);
    assert!(!folder.path("early/skills/skillbake.lock").exists());
    folder.run("lock project/skills").expect(0, &["`* -text`", "`/their?skills/** -text`"]);
    assert!(!folder.run("lock project/skills").out.contains("-text"));
    folder.commit("project");
    folder.git("", "clone --quiet --config core.autocrlf=true project windows");
    assert!(folder.read("windows/LICENSE").contains('\r'));
    folder.run("check windows/skills --locked").expect(0, &["passed"]);
}
