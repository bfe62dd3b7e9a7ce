//! What holds for every report: no secret, any encoding, and sane limits.

use std::process::Stdio;

use base64::Engine;

use crate::folder::{Folder, random, rules, skill, token};

#[test]
fn no_output_repeats_a_secret_wherever_it_stands() {
    let secrets = [
        "description",
        "tag",
        "dependency",
        "link",
        "path",
        "folder",
        "config",
        "broken",
        "escaped",
        "wrapped",
    ]
    .map(token);
    let [description, tag, dependency, link, path, folder_name, config, broken, escaped, wrapped] =
        &secrets;
    let wrapped = base64::engine::general_purpose::STANDARD.encode(format!("token: {wrapped}"));
    let (password, key_line) = (random("password", 20), random("key", 64));
    let key = format!(
        "-----BEGIN RSA {0} KEY-----\n{key_line}\n{1}\n-----END RSA {0} KEY-----",
        "PRIVATE",
        random("more", 64)
    );
    let tea = format!(
        "---\nname: tea\ndescription: Use when: {description}\ntags: [{tag}]\ndepends-on: [{dependency}]\n---\n\
        See [this](docs/{link}.md), \u{202e}{password}.\napi_key = \"{password}\"\n{key}\n{wrapped}\n"
    );
    let folder = Folder::with(&[
        ("skills/tea/SKILL.md", tea),
        (&format!("skills/tea/{path}.txt"), "x".into()),
        (&format!("skills/{folder_name}/SKILL.md"), "---\ndescription: Tea.\n---\nSteep.".into()),
        ("skills/pot/SKILL.md", format!("---\nname: [{broken}\n---\nx")),
        (
            "skills/cup/SKILL.md",
            format!("---\nname: cup\ndescription: \"\\x67{}\"\n---\nx", &escaped[1..]),
        ),
        ("skills/skillbake.toml", format!("[server]\ninstructions = \"{config}\"\n")),
    ]);
    assert_eq!(
        rules(&folder.report("")).iter().filter(|rule| **rule == "no-secrets-in-code").count(),
        12
    );
    let formats =
        ["text", "json", "sarif", "github"].map(|format| format!("check --format {format}"));
    let mut printed = String::new();
    for line in formats.iter().map(String::as_str).chain([
        "fix --diff",
        "graph",
        "lock",
        "build -o x",
        "fix",
    ]) {
        let ran = folder.run(line);
        assert_eq!(ran.status, 1, "{line}: {}", ran.err);
        printed += &(ran.out + &ran.err);
    }
    folder.write("skills/skillbake.toml", format!("profile = \"{config}\""));
    printed += &folder.run("check").err;
    for secret in secrets.iter().chain([&password, &key_line, &wrapped]) {
        assert!(
            !printed.to_lowercase().contains(&secret[6..18].to_lowercase()),
            "{secret} is in:\n{printed}"
        );
    }
}

#[test]
fn any_editors_file_gives_the_result_of_a_clean_one() {
    let files = [
        (
            "skills/tea/SKILL.md",
            "---\nname: tea\ndescription: >\n  Brew\n  thé.\n---\n# Tea\n\nSteep.\n\n## Tags\n\nhot, green\n",
        ),
        ("skills/skillbake.toml", "profile = \"standard\"\n[skill.tea]\ntags = [\"thé\"]\n"),
        (
            "scripts/skills-registry.json",
            "{\n\"skills\": [{\"path\": \"skills/tea\", \"category\": \"café\"}]\n}\n",
        ),
    ];
    let clean = Folder::with(&files).report("");
    assert_eq!(clean["skills"][0]["tags"], serde_json::json!(["hot", "green", "thé"]));
    assert_eq!(clean["skills"][0]["category"], "café");
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.trim_end()).into(),
        |text| {
            format!(
                "\n\n{}",
                text.replace('\n', " \n").replace("Brew ", "Brew").replace("thé. ", "thé.")
            )
            .into()
        },
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (number, save) in savings.iter().enumerate() {
        let report = Folder::with(&files.map(|(path, text)| (path, save(text)))).report("");
        assert_eq!(report["skills"], clean["skills"], "saving {number}");
        assert_eq!(report["summary"]["passed"], true);
    }
    for (path, text) in files {
        let folder = Folder::with(&files);
        folder.write(path, text.chars().map(|c| c as u8).collect::<Vec<_>>());
        let ran = folder.run("check");
        assert!(ran.status != 0 && (ran.out + &ran.err).contains("save it as UTF-8"), "{path}");
    }
}

#[test]
fn a_frontmatter_bomb_is_a_size_limit() {
    let aliases: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(",")))
        .collect();
    for yaml in [
        format!("a0: &a0 leaf\n{aliases}"),
        format!("a: {}{}\n", "[".repeat(70), "]".repeat(70)),
        format!("a: {}\n", "[".repeat(60_000)),
    ] {
        let folder =
            Folder::with(&[("skills/tea/SKILL.md", format!("---\nname: tea\n{yaml}---\nSteep."))]);
        assert_eq!(rules(&folder.report("")), ["size-limit"]);
    }
}

#[test]
fn a_long_chain_of_dependencies_is_no_cycle_and_needs_no_stack() {
    let folder = Folder::with(&[("skills/s3000/SKILL.md", skill("s3000"))]);
    for n in 0..3000 {
        folder.write(
            &format!("skills/s{n}/SKILL.md"),
            skill(&format!("s{n}")).replacen(
                "\n---",
                &format!("\ndepends-on: [s{}]\n---", n + 1),
                1,
            ),
        );
    }
    assert!(rules(&folder.report("--profile standard")).is_empty());
}

#[test]
fn a_pipe_gets_no_colour_and_a_closed_one_no_panic() {
    let folder = Folder::with(&[("skills/tea/SKILL.md", skill("tea"))]);
    assert!(
        !folder.run("check").out.contains('\u{1b}') && !folder.run("lock").err.contains('\u{1b}')
    );
    assert!(
        folder
            .command("check")
            .env("CLICOLOR_FORCE", "1")
            .env_remove("NO_COLOR")
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("check").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(1), ""));
}
