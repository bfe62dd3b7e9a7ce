//! A skill's origin and capabilities in a server, its SBOM and its bundle.

use serde_json::{Value, json};

use crate::client::{assert_has, command, run};
use crate::fixture::{build, fresh, read, skill, skillbake, write};

#[test]
fn an_origin_travels_with_a_server_and_any_two_forms_compare() {
    let folder = fresh("sources-library");
    let tool = |args: &[&str]| run(&mut skillbake(&folder, args), "");
    write(&folder, "up/drinks/tea/SKILL.md", skill("tea", "Tea.", "", "See https://tea.test."));
    tool(&["add", "up"]).expect(0, "added");
    tool(&["lock"]).expect(0, "wrote");
    let server = build(&folder.join("skills"), "sources", &["--locked", "--dist"]);
    let path = server.to_str().unwrap();
    assert_has(&tool(&["inspect", path]).out, &["from drinks/tea in ../up", "host: tea.test"]);
    assert_eq!(
        tool(&["inspect", path, "--format", "lock"]).out,
        read(&folder, "skills/skillbake.lock")
    );
    let sbom: Value =
        serde_json::from_slice(&std::fs::read(server.with_added_extension("cdx.json")).unwrap())
            .unwrap();
    let facts = json!([{"name": "skillbake:repository", "value": "../up"}, {"name": "skillbake:path", "value": "drinks/tea"}]);
    assert_eq!(sbom["components"].as_array().unwrap().last().unwrap()["properties"], facts);

    run(command(&server, &["export", "-o", "b.tar.gz"]).current_dir(&folder), "").expect(0, "");
    tool(&["import", "b.tar.gz", "-o", "copy"]).expect(0, "from drinks/tea in ../up");
    write(&folder, "up/drinks/tea/SKILL.md", skill("tea", "Tea.", "", "See https://new.test."));
    tool(&["update", "--library", "copy"]).expect(0, "updated");
    for old in [path, "b.tar.gz"] {
        tool(&["diff", old, "skills/skillbake.lock"]).expect(0, "Nothing has changed");
        assert_has(
            &tool(&["diff", old, "copy"]).out,
            &["host: new.test", "-See https://tea.test."],
        );
    }
}
