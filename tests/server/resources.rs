//! Resources, prompts, completion and the Skills extension.

use base64::Engine;
use serde_json::{Value, json};
use skillbake_files::digest::Digest;

use crate::client::{Client, LEGACY, MODERN, assert_has, column, command};
use crate::fixture::{CROWD, KITCHEN, build, fresh, open, skill, write};

#[test]
fn every_listed_file_is_served_with_its_digest_in_both_eras() {
    for (version, not_found) in [(LEGACY, -32002), (MODERN, -32602)] {
        let mut client = Client::open(command::<&str>(&*KITCHEN, &[]), version);
        let mut uris = Vec::new();
        for skill in client.result("skills/list", json!({}))["skills"].as_array().unwrap() {
            assert_eq!(client.result("skills/get", json!({"uri": skill["uri"]}))["skill"], *skill);
            for file in skill["resources"].as_array().unwrap() {
                let read =
                    &client.result("resources/read", json!({"uri": file["uri"]}))["contents"][0];
                let decoded = || {
                    base64::engine::general_purpose::STANDARD
                        .decode(read["blob"].as_str().unwrap())
                        .unwrap()
                };
                let bytes = read["text"].as_str().map_or_else(decoded, Vec::from);
                assert_eq!(
                    (&file["digest"], &file["size"]),
                    (&json!(Digest::of(&bytes).to_string()), &json!(bytes.len()))
                );
                uris.push(file["uri"].as_str().unwrap().to_owned());
            }
        }
        assert!(uris.contains(&"skill://tea/matcha/SKILL.md".into()));
        assert_eq!(column(&client.result("resources/list", json!({}))["resources"], "uri"), uris);
        assert_eq!(
            client.ask("resources/read", json!({"uri": "skill://tea/nope"}))["error"]["code"],
            not_found
        );
        assert_eq!(
            client.ask("skills/get", json!({"uri": "skill://host/SKILL.md"}))["error"]["code"],
            -32602
        );
    }
}

#[test]
fn frontmatter_that_breaks_the_spec_is_served_repaired() {
    let served = &open(&[]).result("resources/read", json!({"uri": "skill://kettle/SKILL.md"}))["contents"]
        [0];
    assert_eq!(
        served["text"],
        "---\nname: \"kettle\"\ndescription: \"Use when: water must boil\"\nn: \"010\"\n---\nSwitch it on.\n"
    );
}

#[test]
fn a_directory_gives_its_direct_children() {
    let mut client = open(&[]);
    let mut children = |uri: &str| client.ask("resources/directory/read", json!({"uri": uri}));
    assert_eq!(
        column(&children("skill://tea")["result"]["resources"], "name"),
        ["tea", "data.bin", "leaf.png", "matcha", "references", "scripts"]
    );
    assert_eq!(
        column(&children("skill://tea/references")["result"]["resources"], "uri"),
        ["skill://tea/references/Water%20table.md"]
    );
    for uri in ["skill://tea/SKILL.md", "skill://tea/ref", "skill://nope"] {
        assert_eq!(children(uri)["error"]["code"], -32602);
    }
}

#[test]
fn long_lists_come_in_pages_that_miss_nothing() {
    let mut client = Client::open(command::<&str>(&*CROWD, &[]), LEGACY);
    for (method, key) in
        [("resources/list", "resources"), ("skills/list", "skills"), ("prompts/list", "prompts")]
    {
        let first = client.result(method, json!({}));
        let second = client.result(method, json!({"cursor": first["nextCursor"]}));
        let items: std::collections::HashSet<_> =
            [&first, &second].iter().flat_map(|page| page[key].as_array().unwrap()).collect();
        assert_eq!((items.len(), &second["nextCursor"]), (1200, &Value::Null));
    }
}

#[test]
fn prompts_take_arguments_and_complete_them() {
    let mut client = open(&[]);
    let prompt = client.result("prompts/get", json!({"name": "party", "arguments": {"phase": "shop", "context": "{\"guests\": 4}", "instruction": ""}}));
    assert_has(
        prompt["messages"][0]["content"]["text"].as_str().unwrap(),
        &["Buy cake.", "{\"guests\":4}"],
    );
    let template =
        client.result("resources/templates/list", json!({}))["resourceTemplates"][0]["uriTemplate"]
            .take();
    let mut complete = |reference: Value, name: &str, value: &str| {
        let params = json!({"ref": reference, "argument": {"name": name, "value": value}, "context": {"arguments": {"name": "tea"}}});
        client.result("completion/complete", params)["completion"]["values"].take()
    };
    assert_eq!(
        complete(json!({"type": "ref/prompt", "name": "party"}), "phase", "p"),
        json!(["plan", "shop"])
    );
    assert_eq!(
        complete(json!({"type": "ref/resource", "uri": template}), "name", "ke"),
        json!(["kettle"])
    );
    assert_eq!(
        complete(json!({"type": "ref/resource", "uri": template}), "path", "scr"),
        json!(["scripts/timer.sh"])
    );
}

#[test]
fn a_rewritten_frontmatter_keeps_each_number_as_it_was_written() {
    let folder = fresh("resources-numbers");
    write(&folder, "skillbake.toml", "profile = \"standard\"\n");
    let more = "version: 1.10\nmetadata:\n  tried: [1.1, 1.10, 2.50] # Both.\n  size: 1e3\n";
    write(&folder, "tea/SKILL.md", skill("Green Tea", "Use when: it rains", more, "Steep."));
    let mut client = Client::open(command(build(&folder, "numbers", &[]), &["serve"]), LEGACY);
    let read = client.result("resources/read", json!({"uri": "skill://tea/SKILL.md"}));
    let served = read["contents"][0]["text"].as_str().unwrap();
    assert_has(served, &["version: 1.10\n", "\"tried\": [1.1, 1.10, 2.50], \"size\": 1000.0"]);
}
