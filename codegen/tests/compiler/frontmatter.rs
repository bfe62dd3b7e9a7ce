//! Broken YAML whose meaning is plain.

use crate::folder::{Folder, rules};

#[test]
fn it_is_read_with_a_warning_and_fixed_for_good() {
    let cases = [
        ("name: tea\ndescription: Use when: a guest asks", "Use when: a guest asks"),
        ("name: tea\ndescription: `brew` makes tea", "`brew` makes tea"),
        ("name: tea\ndescription: *Always* brew tea", "*Always* brew tea"),
        ("name: tea\ndescription: @kitchen brews", "@kitchen brews"),
        ("name: tea\ndescription: \"Tea\" or \"coffee\"", "\"Tea\" or \"coffee\""),
        ("name: tea\ndescription: 'It's tea'", "It's tea"),
        ("name: tea\ndescription: \"Say \"tea\" now\"", "Say \"tea\" now"),
        ("name: tea\ndescription: \"In C:\\Users\\tea\"", "In C:\\Users\\tea"),
        ("name: tea\ndescription: [Beta] Brew tea", "[Beta] Brew tea"),
        ("name: tea\ndescription: Brew tea\nover two lines", "Brew tea over two lines"),
        ("name: tea\ndescription:Brew tea", "Brew tea"),
        ("name：tea\ndescription：泡茶", "泡茶"),
        ("name: tea\n  description: Brew tea", "Brew tea"),
        ("name: tea\ndescription: Brew tea\nmetadata:\n\tversion: 1", "Brew tea"),
        ("name: tea\ndescription: Brew tea\nargument-hint: [kind] [cups]", "Brew tea"),
        ("name: tea\ndescription: Brew tea\ntags: [hot, green", "Brew tea"),
        ("name: tea\nname: tea\ndescription: Brew tea", "Brew tea"),
    ];
    for (yaml, description) in cases {
        let folder =
            Folder::with(&[("skills/tea/SKILL.md", format!("---\n{yaml}\n---\nSteep.\n"))]);
        let before = folder.report("--profile standard");
        assert_eq!(before["skills"][0]["description"], description, "{yaml}");
        assert!(
            !rules(&before).is_empty()
                && rules(&before).iter().all(|rule| *rule == "frontmatter-syntax"),
            "{yaml}: {before}"
        );
        assert_eq!(folder.run("fix --profile standard").status, 0);
        let after = folder.report("--profile standard");
        assert_eq!((&after["skills"], rules(&after)), (&before["skills"], vec![]), "{yaml}");
    }
}

#[test]
fn a_quoted_key_with_a_colon_is_not_the_key_that_it_starts_like() {
    let text = "---\nname: tea\ndescription: Tea.\n\"name:short\": t\n---\nSteep.\n";
    let report = Folder::with(&[("skills/tea/SKILL.md", text)]).report("--profile standard");
    assert_eq!((rules(&report), &report["skills"][0]["description"]), (vec![], &"Tea.".into()));
}
