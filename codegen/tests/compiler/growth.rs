//! Libraries whose shape could make the work or the output grow faster than they do. The benchmark
//! has the times.

use crate::folder::{Folder, rules};

fn with_keys(name: &str, keys: &str) -> String {
    format!("---\nname: {name}\ndescription: Brew {name}.\n{keys}\n---\nSteep it.\n")
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("s{number}")).collect()
}

#[test]
fn skills_that_all_need_each_other_get_one_error_each() {
    let (folder, names) = (Folder::with::<&str>(&[]), names(60));
    for name in &names {
        let needs = format!("depends-on: [{}]", names.join(", "));
        folder.write(&format!("skills/{name}/SKILL.md"), with_keys(name, &needs));
    }
    assert_eq!(rules(&folder.report("--profile standard")), ["no-circular-deps"; 60]);
}

#[test]
fn too_many_phases_are_refused() {
    for (count, rule) in [(256, "phase-gate"), (257, "size-limit")] {
        let phases = format!("phases: [{}]", names(count).join(","));
        let folder = Folder::with(&[("skills/tea/SKILL.md", with_keys("tea", &phases))]);
        assert_eq!(rules(&folder.report("--profile standard"))[0], rule);
    }
}

#[test]
fn agents_that_reach_too_many_skills_in_all_are_refused() {
    let folder = Folder::with(&[("skills/skillbake.toml", "agents = \"agents\"")]);
    for at in 0..510 {
        let needs = if at == 0 { String::new() } else { format!("depends-on: [s{}]", at - 1) };
        folder.write(&format!("skills/s{at}/SKILL.md"), with_keys(&format!("s{at}"), &needs));
        let agent = with_keys(&format!("a{at}"), "skills: [s509]");
        folder.write(&format!("skills/agents/a{at}.md"), agent);
    }
    assert_eq!(rules(&folder.report("--profile standard")), ["size-limit"]);
}

#[test]
fn too_many_patterns_that_fit_no_index_are_refused() {
    let config = |pattern: &str| {
        let patterns: Vec<_> = names(1001).iter().map(|name| pattern.replace('N', name)).collect();
        format!("exclude = {patterns:?}")
    };
    let folder = Folder::with(&[("skills/tea/SKILL.md", with_keys("tea", ""))]);
    folder.write("skills/skillbake.toml", config("N/*.log"));
    assert_eq!(folder.run("check --profile standard").status, 0);
    folder.write("skills/skillbake.toml", config("*.N"));
    assert!(folder.run("check --profile standard").err.contains("more than 1000 patterns"));
}

#[test]
fn any_number_of_twins_is_reported_in_a_few_lines() {
    let about = "Reviews a pull request for bugs, style and missing tests";
    for (twins, others, findings) in
        [(3, 0, 2), (19, 0, 1), (19, 300, 1), (300, 0, 1), (150, 150, 1)]
    {
        let folder = Folder::with(&[("skills/skillbake.toml", "profile = \"standard\"")]);
        for (at, name) in names(twins + others).iter().enumerate() {
            let description = match at {
                _ if at >= twins => format!("Makes a{at} from b{at} and c{at}."),
                _ if at % 2 == 0 => format!("{about}."),
                _ => format!("{about}, in team{at}."),
            };
            let text = format!("---\nname: {name}\ndescription: {description}\n---\nDo it.\n");
            folder.write(&format!("skills/{name}/SKILL.md"), text);
        }
        let report = folder.report("");
        assert_eq!(rules(&report), vec!["similar-skills"; findings], "{twins} and {others}");
        let message = report["diagnostics"][0]["message"].as_str().unwrap();
        assert!(
            twins < 10 || message.ends_with(&format!("{} more skills", twins - 2)),
            "{message}"
        );
    }
}
