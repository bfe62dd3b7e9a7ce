//! Templates, and the servers that are baked from them.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use skillbake_catalog::blob::{Blob, Header};
use skillbake_files::digest::Digest;

use crate::client::{Client, LEGACY, Ran, assert_has, command, run};
use crate::fixture::{KITCHEN, ROOT, STARTER, TEMPLATES, build, fresh, skill, skillbake, write};

/// This machine's template with no HTTP host and no model: its target, record and executable.
fn template() -> (String, Value, Vec<u8>) {
    let mut inspect = skillbake(ROOT.as_ref(), &["inspect", "--format", "json"]);
    let manifest = run(inspect.arg(&*KITCHEN), "").expect(0, "").out;
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let target = manifest["toolchain"]["target"].as_str().unwrap();
    let file = fs::read(TEMPLATES.join(format!("{target}.template"))).unwrap();
    let parts: Vec<_> = file.splitn(3, |byte| *byte == b'\n').collect();
    (target.into(), serde_json::from_slice(parts[1]).unwrap(), parts[2].into())
}

fn template_file(record: &Value, executable: &[u8]) -> Vec<u8> {
    let content = [format!("{record}\n").as_bytes(), executable].concat();
    [format!("skillbake-template {}\n", Digest::of(&content)).as_bytes(), &content].concat()
}

fn build_soup(folder: &Path, flags: &[&str]) -> Ran {
    write(folder, "skills/soup/SKILL.md", skill("soup", "A dish.", "", "Cook it."));
    run(
        skillbake(folder, &["build", "--profile", "standard", "--templates", "ours"]).args(flags),
        "",
    )
}

fn blob(executable: &[u8]) -> &[u8] {
    let rest = &executable[memchr::memmem::find(executable, &Header::magic()).unwrap()..];
    &rest[..Blob(rest).header().len.get()]
}

#[test]
fn a_template_and_the_build_script_give_the_same_blob_and_the_same_answers() {
    let baked = build(&Path::new(ROOT).join("skills"), "starter", &[]);
    assert!(blob(&fs::read(&baked).unwrap()) == blob(&fs::read(STARTER).unwrap()));

    // One finds a name by the generated map, and the other by the table in the blob.
    let [mut ours, mut theirs] = [&*baked, STARTER.as_ref()]
        .map(|server| Client::open(command::<&str>(server, &[]), LEGACY));
    assert_eq!(ours.greeting, theirs.greeting);
    let tools = ours.tools();
    assert!(tools.len() > 46 && tools == theirs.tools());
    // The log has times in it.
    for tool in tools.into_iter().filter(|tool| tool != "read_audit_log") {
        for name in [tool.replace('-', "_"), format!("{tool}s"), tool] {
            let call = json!({"name": name, "arguments": {"instruction": "Do it"}});
            // A prompt names its own executable.
            let reply = ours.ask("tools/call", call.clone()).to_string();
            let reply = reply.replace(baked.to_str().unwrap(), STARTER);
            assert_eq!(reply, theirs.ask("tools/call", call).to_string());
        }
    }
}

#[test]
fn a_template_that_is_damaged_or_of_another_version_is_refused_with_the_fix() {
    let (folder, (target, record, executable)) = (fresh("bad-templates"), template());
    let good = template_file(&record, &executable);
    let with = |key: &str, value: Value| {
        let mut record = record.clone();
        record[key] = value;
        template_file(&record, &executable)
    };
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    // A later version may record other things, and is still named.
    let later = json!({"skillbake": "9.0.0", "source": "sha256:0"});
    for (file, says) in [
        (flipped, "is damaged"),
        (good[..good.len() - 1].into(), "is damaged"),
        (Vec::new(), "is damaged"),
        (executable.clone(), "is not a template"),
        (template_file(&later, &executable), "belongs to skillbake 9.0.0"),
        (with("source", "sha256:0123".into()), "(source 0123), and this is skillbake"),
        (with("http", true.into()), "-http.template`"),
    ] {
        write(&folder, &format!("ours/{target}.template"), file);
        let refused = build_soup(&folder, &["-o", "server"]).expect(2, "");
        assert_has(&refused.err, &["the template `ours", says, "from the same release"]);
        assert!(!folder.join("server").exists());
    }
    write(&folder, &format!("ours/{target}.template"), good);
    build_soup(&folder, &["-o", "server"]).expect(0, "wrote server");
}

#[test]
fn several_targets_give_a_server_each_or_none() {
    let (folder, (_, mut record, executable)) = (fresh("fleet"), template());
    for target in ["one-linux", "two-windows"] {
        record["target"] = target.into();
        write(&folder, &format!("ours/{target}.template"), template_file(&record, &executable));
    }
    let both = ["-o", "out/v1.2", "--dist", "--target", "one-linux", "--target", "two-windows"];
    build_soup(&folder, &[&both[..], &["--target", "three"]].concat())
        .expect(2, "one-linux, two-windows");
    assert!(!folder.join("out").exists());

    build_soup(&folder, &both).expect(0, "wrote out/v1.2-two-windows.exe.cdx.json");
    for (file, target) in [("v1.2-one-linux", "one-linux"), ("v1.2-two-windows.exe", "two-windows")]
    {
        let server = folder.join("out").join(file);
        run(skillbake(&folder, &["inspect"]).arg(&server), "")
            .expect(0, &format!("target {target}"));
        run(&mut command(server, &["verify"]), "").expect(0, "ok: 1 skills");
    }
}

#[test]
fn a_template_that_is_run_says_what_it_is() {
    let template = env!("CARGO_BIN_EXE_skillbake-template");
    run(&mut command(template, &["list"]), "").expect(2, "`skillbake build` makes a server");
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_lost_the_end_of_its_library_says_that_it_is_damaged() {
    let (folder, whole) = (fresh("cut-short"), fs::read(&*KITCHEN).unwrap());
    let start = memchr::memmem::find(&whole, &Header::magic()).unwrap();
    let end = start + blob(&whole).len();
    for kept in [start, start + 5000, end - 1] {
        write(&folder, "bytes", &whole[..kept]);
        // A file that this process wrote could still be open in a child of another test.
        let mut shell =
            command("sh", &["-c", "cp bytes server && chmod +x server && ./server list"]);
        run(shell.current_dir(&folder), "").expect(2, "this executable is damaged");
    }
}
