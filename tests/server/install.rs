//! `install`, always in a temporary home.
#![cfg(target_os = "linux")]

#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Ran, assert_has, command, run};
use crate::fixture::{CROWD, KITCHEN, build, fresh, read, skill, write};

fn install(server: &Path, home: &Path, args: &[&str]) -> Ran {
    run(
        command(server, &["install"]).args(args).env_clear().env("HOME", home).current_dir(home),
        "",
    )
}

#[test]
fn each_config_keeps_its_other_content_and_a_second_run_changes_nothing() {
    let standard = json!({"command": *KITCHEN, "args": ["--agent", "host"]});
    for (client, file, section, entry) in [
        ("claude-code", ".mcp.json", "mcpServers", &standard),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers", &standard),
        ("cursor", ".cursor/mcp.json", "mcpServers", &standard),
        ("gemini", ".gemini/settings.json", "mcpServers", &standard),
        ("windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers", &standard),
        ("zed", ".config/zed/settings.json", "context_servers", &standard),
        (
            "vscode",
            ".vscode/mcp.json",
            "servers",
            &json!({"type": "stdio", "command": *KITCHEN, "args": ["--agent", "host"]}),
        ),
        (
            "opencode",
            ".config/opencode/opencode.json",
            "mcp",
            &json!({"type": "local", "command": [*KITCHEN, "--agent", "host"]}),
        ),
    ] {
        let home = fresh("home-json");
        let install = |more: &[&str]| {
            install(&KITCHEN, &home, &[&[client, "--agent", "host", "--no-suggest"], more].concat())
        };
        let printed = install(&["--print"]).expect(0, file).out;
        assert!(!home.join(file).exists());
        install(&[]).expect(0, "wrote");
        assert_eq!(read(&home, file), printed);
        assert_eq!(
            serde_json::from_str::<Value>(&printed).unwrap(),
            json!({section: {"kitchen-host": entry}})
        );

        let before = format!(
            "\u{feff}// Mine.\r\n{{\r\n\t\"{section}\": {{\r\n\t\t\"other\": {{\"url\": \"x\"}}, /* keep */\r\n\t}},\r\n}}\r\n"
        );
        write(&home, file, &before);
        install(&[]).expect(0, "skillbake.bak");
        let after = read(&home, file);
        assert_has(&after, &["\u{feff}// Mine.\r\n", "/* keep */", "\r\n\t\t\"kitchen-host\""]);
        install(&[]).expect(0, "needs no change");
        let config = home.join(file);
        let backup = format!("{}.skillbake.bak", config.file_name().unwrap().display());
        let backup = read(&config.with_file_name(".skillbake-backups"), &backup);
        assert_eq!([read(&home, file), backup], [&*after, &before]);
        install(&["--remove"]).expect(0, "wrote");
        assert_eq!(read(&home, file), before);
    }
}

#[test]
fn codexs_toml_is_edited_through_a_link_and_stays_private() {
    let home = fresh("home-toml");
    let before = "# Mine.\nmodel = 'x' # keep\n\n[mcp_servers.other]\ncommand = \"npx\"\n";
    write(&home, "dotfiles/codex.toml", before);
    write(&home, ".codex/x", "");
    std::fs::set_permissions(home.join("dotfiles/codex.toml"), PermissionsExt::from_mode(0o600))
        .unwrap();
    symlink("../dotfiles/codex.toml", home.join(".codex/config.toml")).unwrap();
    install(&KITCHEN, &home, &["codex"]).expect(0, "wrote");
    assert_eq!(
        read(&home, "dotfiles/codex.toml"),
        format!("{before}\n[mcp_servers.kitchen]\ncommand = {:?}\nargs = []\n", *KITCHEN)
    );
    for file in ["dotfiles/codex.toml", ".codex/.skillbake-backups/config.toml.skillbake.bak"] {
        assert_eq!(home.join(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    install(&KITCHEN, &home, &["codex"]).expect(0, "needs no change");
    install(&KITCHEN, &home, &["codex", "--name", "other"])
        .expect(2, "another server named `other`");
    install(&CROWD, &home, &["codex", "--name", "kitchen"]).expect(2, "another library");
    install(&KITCHEN, &home, &["codex", "--remove"]).expect(0, "wrote");
    assert_eq!(read(&home, ".codex/config.toml"), before);
}

#[test]
fn another_librarys_or_agents_entry_is_replaced_only_by_force() {
    let bake = |name: &str, skills: &[&str]| {
        let library = fresh("install-twin-library");
        for it in skills {
            write(&library, &format!("{it}/SKILL.md"), skill(it, "A.", "", "Do it."));
        }
        build(&library, name, &["--profile", "standard"])
    };
    let (home, other) = (fresh("home-twins"), bake("install-other", &["roses"]));
    install(&bake("install-first", &["tea", "pot", "cup"]), &home, &["cursor"]).expect(0, "wrote");
    install(&other, &home, &["cursor"]).expect(2, "another library");
    install(&other, &home, &["cursor", "--remove"]).expect(2, "another library");
    install(&bake("install-next", &["tea", "pot"]), &home, &["cursor"])
        .expect(0, "note: `skills` was");
    install(&bake("install-half", &["roses", "pot"]), &home, &["cursor"])
        .expect(2, "another library");
    install(&other, &home, &["cursor", "--force"]).expect(0, "wrote");
    install(&other, &home, &["cursor", "--url", "https://a.example.com"]).expect(0, "wrote");
    install(&other, &home, &["cursor", "--url", "https://b.example.com"]).expect(2, "another");

    let named =
        |more: &[&str]| install(&KITCHEN, &home, &[&["cursor", "--name", "k"], more].concat());
    named(&["--agent", "host"]).expect(0, "wrote");
    named(&["--agent", "porter"]).expect(2, "another library, team or agent");
    named(&[]).expect(2, "another library, team or agent");
    named(&["--agent", "host", "--tools", "search"]).expect(0, "had other options");
    named(&["--remove"]).expect(0, "wrote");
}

#[test]
fn a_file_that_cannot_be_parsed_is_left_alone() {
    let home = fresh("home-broken");
    for (client, file, text) in [
        ("cursor", ".cursor/mcp.json", "{\"a\": 1 \"b\": 2}"),
        ("cursor", ".cursor/mcp.json", "{\"mcpServers\": []}"),
        ("codex", ".codex/config.toml", "a = = 1"),
    ] {
        write(&home, file, text);
        install(&KITCHEN, &home, &[client]).expect(2, "left as it is");
        assert_eq!(read(&home, file), text);
    }
}

#[test]
fn a_hook_is_added_beside_others_and_runs_as_written() {
    let home = fresh("home 'hooks'");
    let server = home.join("server");
    std::fs::hard_link(&*KITCHEN, &server).unwrap();
    for (client, file, event) in [
        ("claude-code", ".claude/settings.json", "PreToolUse"),
        ("vscode", ".github/hooks/skillbake.json", "PreToolUse"),
        ("gemini", ".gemini/settings.json", "BeforeTool"),
        ("codex", ".codex/hooks.json", "PreToolUse"),
    ] {
        let others = json!([{"hooks": [{"type": "command", "command": format!("{} hook {client}", CROWD.display())}]}]);
        write(&home, file, json!({"hooks": {event: others}}).to_string());
        let hooks =
            || serde_json::from_str::<Value>(&read(&home, file)).unwrap()["hooks"][event].take();
        (0..2).for_each(|_| drop(install(&server, &home, &[client, "--hook"]).expect(0, file)));
        let [_, ours] = &hooks().as_array().unwrap().clone()[..] else { panic!("{}", hooks()) };
        let line = ours["command"].as_str().or(ours["hooks"][0]["command"].as_str()).unwrap();
        run(
            command("sh", &["-c", line]).current_dir(&home),
            r#"{"tool_name": "Bash", "tool_input": {"command": "rm -rf /"}}"#,
        )
        .expect(0, "deny");
        install(&server, &home, &[client, "--hook", "--remove"]).expect(0, file);
        assert_eq!(hooks(), others);
    }
    install(&server, &home, &["zed", "--hook"]).expect(2, "no hook for zed");
}

#[test]
fn a_projects_hook_travels_and_says_when_its_program_is_missing() {
    let denied = r#"{"tool_name": "Bash", "tool_input": {"command": "rm -rf /"}}"#;
    for (client, file, event) in [
        ("claude-code", ".claude/settings.json", "PreToolUse"),
        ("vscode", ".github/hooks/skillbake.json", "PreToolUse"),
        ("gemini", ".gemini/settings.json", "BeforeTool"),
        ("codex", ".codex/hooks.json", "PreToolUse"),
    ] {
        let folder = fresh("travelling-hook");
        let (mine, theirs, tools) =
            (folder.join("mine"), folder.join("their's"), folder.join("tools"));
        let place = |server: &Path| {
            std::fs::create_dir_all(server.parent().unwrap()).unwrap();
            std::fs::hard_link(&*KITCHEN, server).unwrap();
        };
        let hook_of = |project: &Path| {
            let hooks = serde_json::from_str::<Value>(&read(project, file)).unwrap();
            let [ours] = &hooks["hooks"][event].as_array().unwrap()[..] else { panic!("{hooks}") };
            let line = ours["command"].as_str().or(ours["hooks"][0]["command"].as_str()).unwrap();
            let mut shell = command("/bin/sh", &["-c", line]);
            shell.current_dir(project).env_clear().env("PATH", &tools);
            shell
        };
        let args = [client, "--hook", "--scope", "project"];
        let install_in = |project: &Path, server: &Path| {
            let mut install = command(server, &["install"]);
            run(install.args(args).env_clear().env("HOME", &folder).current_dir(project), "")
        };
        place(&mine.join("our bin/server"));
        install_in(&mine, &mine.join("our bin/server")).expect(0, file);
        std::fs::rename(&mine, &theirs).unwrap();
        run(&mut hook_of(&theirs), denied).expect(0, "deny");
        std::fs::remove_file(theirs.join("our bin/server")).unwrap();
        run(&mut hook_of(&theirs), denied).expect(2, "our bin/server, which enforces");

        place(&tools.join("server"));
        install_in(&theirs, &tools.join("server")).expect(0, "a teammate's machine will not have");
        let mut on_path = command(tools.join("server"), &["install"]);
        on_path.args(args).current_dir(&theirs).env_clear().env("PATH", &tools);
        assert!(!run(&mut on_path, "").expect(0, file).err.contains("teammate"));
        assert!(!read(&theirs, file).contains("/server"));
        assert!(
            hook_of(&theirs)
                .get_args()
                .any(|line| line.to_string_lossy().contains(&format!("server hook {client} ||")))
        );
        run(&mut hook_of(&theirs), denied).expect(0, "deny");
    }
}

#[test]
fn a_host_is_registered_with_a_reference_to_its_token() {
    let url = "https://skills.example.com/mcp";
    for (client, file, says) in [
        ("claude-code", ".mcp.json", "Bearer ${TEAM_KEY}"),
        ("copilot", ".copilot/mcp-config.json", "Bearer ${TEAM_KEY}"),
        ("gemini", ".gemini/settings.json", "Bearer ${TEAM_KEY}"),
        ("cursor", ".cursor/mcp.json", "Bearer ${env:TEAM_KEY}"),
        ("vscode", ".vscode/mcp.json", "Bearer ${env:TEAM_KEY}"),
        ("opencode", ".config/opencode/opencode.json", "Bearer {env:TEAM_KEY}"),
        ("codex", ".codex/config.toml", "bearer_token_env_var = \"TEAM_KEY\""),
    ] {
        let home = fresh("home-url");
        let remote = [
            client,
            "--url",
            "https://skills.example.com/",
            "--token-env",
            "TEAM_KEY",
            "--no-suggest",
        ];
        install(&KITCHEN, &home, &[client]).expect(0, "wrote");
        install(&KITCHEN, &home, &remote).expect(0, "from the variable TEAM_KEY");
        let config = read(&home, file);
        assert!(
            config.contains(url) && config.contains(says) && !config.contains("command"),
            "{config}"
        );
        install(&KITCHEN, &home, &remote).expect(0, "needs no change");
        install(&KITCHEN, &home, &[client, "--url", "https://other.example.com"])
            .expect(2, "another server");
        install(&KITCHEN, &home, &[&remote[..], &["--remove"]].concat()).expect(0, "wrote");
        assert!(!read(&home, file).contains(url));

        install(&KITCHEN, &home, &remote).expect(0, "wrote");
        let other = [client, "--url", "https://other.example.com", "--no-token", "--force"];
        install(&KITCHEN, &home, &other).expect(0, "wrote");
        assert!(!read(&home, file).contains("TEAM_KEY"), "{client}");
    }
    for (args, status, says) in [
        (&["cursor", "--url", "https://me@example.com"][..], 2, "no credential"),
        (&["cursor", "--url", url, "--token-env", "the-token"], 2, "name of a variable"),
        (&["cursor", "--url", url, "--agent", "host"], 2, "host has its own"),
        (&["zed", "--url", url], 2, "cannot take"),
        (&["zed", "--url", url, "--no-token"], 0, "wrote"),
        (&["cursor", "--url", "http://skills.example.com"], 0, "can read the token"),
    ] {
        install(&KITCHEN, &fresh("home-url"), args).expect(status, says);
    }
}

#[test]
fn a_clients_own_variable_moves_its_config_and_the_trust_step_is_named() {
    for (client, variable, file, says) in [
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", "trust the folder"),
        ("copilot", "COPILOT_HOME", "mcp-config.json", "--allow-all-mcp-server-instructions"),
        ("codex", "CODEX_HOME", "config.toml", "restart"),
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json", "restart"),
        ("opencode", "OPENCODE_CONFIG_DIR", "opencode.json", "restart"),
    ] {
        let moved = fresh("home-moved");
        let mut install = command(&*KITCHEN, &["install", client, "--scope", "user"]);
        run(install.env_clear().env(variable, &moved), "").expect(0, says);
        assert!(read(&moved, file).contains("kitchen"));
    }
}

#[test]
fn a_projects_config_names_the_server_from_the_project() {
    let project = fresh("home-project");
    std::fs::hard_link(&*KITCHEN, project.join("server")).unwrap();
    for (client, file, start) in
        [("claude-code", ".mcp.json", "."), ("vscode", ".vscode/mcp.json", "${workspaceFolder}")]
    {
        let install = || install(&project.join("server"), &project, &[client, "--audit", "logs"]);
        let first = install().expect(0, "wrote");
        assert_eq!((&*first.err, first.out.contains("starts in this folder")), ("", start == "."));
        let config = read(&project, file);
        assert!(
            config.contains(&format!("\"{start}/server\""))
                && config.contains(&format!("\"{start}/logs\""))
        );
        assert_eq!(install().expect(0, "needs no change").err, "");
    }
}
