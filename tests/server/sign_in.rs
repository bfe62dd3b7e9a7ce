//! The host as a resource server. `tests/e2e/sign-in.test.mjs` has a real provider and real clients.

use std::io::BufReader;
use std::path::PathBuf;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::client::{LEGACY, assert_has, command, opening, run};
use crate::fixture::{KITCHEN_ON_HTTP, build, fresh, read, skill, skillbake, token, write};
use crate::host::{Host, issue, read_head, soon_gets};
use crate::issuer::{AUDIENCE, Issuer, bearer, key_set, now, private_key};

const TEAMS: &str = r#"profile = "standard"
server.name = "cafe"
[team.bar]
skills = ["tea"]
groups = ["Bar Staff", "managers"]
[team.office]
skills = ["payroll"]
groups = ["managers"]
"#;

static CAFE: LazyLock<PathBuf> =
    LazyLock::new(|| cafe("sign-in", "[team.everyone]\nskills = [\"greet\"]\n"));

fn cafe(name: &str, more: &str) -> PathBuf {
    let folder = fresh(&format!("{name}-library"));
    write(&folder, "skillbake.toml", format!("{TEAMS}{more}"));
    for name in ["tea", "payroll", "greet"] {
        write(&folder, &format!("{name}/SKILL.md"), skill(name, name, "", "Do it."));
        write(&folder, &format!("{name}/scripts/go.sh"), "true\n");
    }
    build(&folder, name, &["--http"])
}

fn start(issuer: &Issuer, more: &[&str]) -> Host {
    Host::of(&CAFE, &[&issuer.options()[..], more].concat())
}

fn head(host: &Host, headers: &str) -> String {
    read_head(&mut BufReader::new(host.begin("POST /mcp", headers, 0)))
}

/// The skills that a caller sees, or the status.
fn seen(host: &Host, headers: &str) -> String {
    let (status, body) = host.text("GET /api/skills", headers, "");
    let found: Value = serde_json::from_str(&body).unwrap();
    let Some(skills) = found["skills"].as_array() else { return status.to_string() };
    Vec::from_iter(skills.iter().map(|it| it["name"].as_str().unwrap())).join(" ")
}

#[test]
fn anyone_learns_where_to_sign_in() {
    let issuer = Issuer::start(&["a"]);
    let host = start(&issuer, &["--require-scope", "api://skills/read"]);
    let base = format!("http://{}", host.address);
    for path in ["", "/mcp"] {
        let route = format!("GET /.well-known/oauth-protected-resource{path}");
        let metadata: Value =
            serde_json::from_str(&host.text(&route, "Origin: https://a.example\r\n", "").1)
                .unwrap();
        assert_eq!(metadata["resource"], format!("{base}/mcp"));
        assert_eq!(metadata["authorization_servers"], json!([issuer.url]));
        assert_eq!(metadata["scopes_supported"], json!(["api://skills/read"]));
    }
    let challenge = format!(
        "www-authenticate: bearer resource_metadata=\"{base}/.well-known/oauth-protected-resource/mcp\", scope=\"api://skills/read\""
    );
    assert_has(&head(&host, ""), &["401", &format!("{challenge}\n")]);
    assert_has(&head(&host, "Authorization: Bearer x\r\n"), &["401", &challenge, "invalid_token"]);
    let scoped = |claims| issuer.bearer("a", claims);
    assert_has(
        &head(&host, &scoped(json!({"scope": "reader"}))),
        &["403", &challenge, "insufficient_scope"],
    );
    for held in [json!({"scp": "write read"}), json!({"scope": ["api://skills/read"]})] {
        assert_eq!(seen(&host, &scoped(held)), "greet");
    }
    assert_eq!(Host::start(&[]).ask("GET /.well-known/oauth-protected-resource", "", "").0, 404);

    let public = ["--issuer", &issuer.url, "--audience", "https://skills.example/mcp"];
    let behind_tls = Host::of(&CAFE, &public);
    assert_has(
        &head(&behind_tls, "Host: skills.example\r\n"),
        &["401", "\"https://skills.example/.well-known"],
    );
}

#[test]
fn a_token_is_refused_for_its_audience_issuer_algorithm_time_or_key() {
    let issuer = Issuer::start(&["a"]);
    let host = start(&issuer, &[]);
    let (good, changed) = (issuer.claims(json!({})), |changes| issuer.bearer("a", changes));
    let header = |alg, typ: &str| Header {
        kid: Some("a".into()),
        typ: Some(typ.into()),
        ..Header::new(alg)
    };
    let public: Value = serde_json::from_str(&key_set(&["a"])).unwrap();
    let public = URL_SAFE_NO_PAD.decode(public["keys"][0]["x"].as_str().unwrap()).unwrap();
    let [none, claims] =
        [json!({"alg": "none"}), good.clone()].map(|it| URL_SAFE_NO_PAD.encode(it.to_string()));
    for (headers, says) in [
        (changed(json!({"aud": "another"})), "another audience"),
        (changed(json!({"aud": []})), "another audience"),
        (changed(json!({"aud": null})), "`aud`"),
        (changed(json!({"iss": format!("{}/", issuer.url)})), "another issuer"),
        (changed(json!({"iss": null})), "`iss`"),
        (changed(json!({"exp": now() - 1})), "expired"),
        (changed(json!({"exp": null})), "`exp`"),
        (changed(json!({"nbf": now() + 300})), "not valid yet"),
        (changed(json!({"token_use": "id"})), "not a JWT access"),
        (changed(json!({"sub": null})), "`sub`"),
        (
            bearer(&header(Algorithm::EdDSA, "JWT"), &good, &private_key("b")),
            "not signed with a key",
        ),
        (
            bearer(&header(Algorithm::EdDSA, "logout+jwt"), &good, &private_key("a")),
            "not a JWT access",
        ),
        (
            bearer(
                &header(Algorithm::HS256, "JWT"),
                &good,
                &EncodingKey::from_secret(&public).unwrap(),
            ),
            "public key",
        ),
        (format!("Authorization: Bearer {none}.{claims}.\r\n"), "not a JWT access"),
    ] {
        let (status, body) = host.text("GET /tools", &headers, "");
        assert!(status == 401 && body.contains(says), "{says}: {status} {body}");
    }
    for headers in [
        changed(json!({"aud": ["another", AUDIENCE], "nbf": now() + 20})),
        bearer(&header(Algorithm::EdDSA, "at+jwt"), &good, &private_key("a")),
    ] {
        assert_eq!(seen(&host, &headers), "greet");
    }
}

#[test]
fn a_token_that_has_passed_still_expires_and_so_does_its_socket() {
    let issuer = Issuer::start(&["a"]);
    let host = start(&issuer, &[]);
    let brief = issuer.bearer("a", json!({"exp": now() + 5}));
    let mut socket = host.socket(&brief);
    socket.exchange(&opening(LEGACY));
    soon_gets(&host, "GET /tools", &brief, 401);
    assert_has(&socket.receive(), &["has expired"]);
}

#[test]
fn groups_give_teams_and_no_group_gives_everyone_or_nothing() {
    let issuer = Issuer::start(&["a"]);
    let of = |host: &Host, claims| seen(host, &issuer.bearer("a", claims));
    let host = start(&issuer, &[]);
    assert_eq!(of(&host, json!({"groups": ["cooks", "Bar Staff"]})), "greet tea");
    assert_eq!(of(&host, json!({"groups": "managers"})), "greet payroll tea");
    assert_eq!(of(&host, json!({"groups": ["office", "Bar"]})), "greet");
    assert_eq!(of(&host, json!({"_claim_names": {"groups": "src1"}})), "403");
    let narrowed = start(&issuer, &["--team", "bar", "--groups-claim", "realm_access.roles"]);
    assert_eq!(of(&narrowed, json!({"realm_access": {"roles": ["managers"]}})), "greet tea");
    assert_eq!(of(&narrowed, json!({"realm_access.roles": ["managers"]})), "greet tea");
    assert_eq!(of(&narrowed, json!({"groups": ["managers"]})), "greet");
    for (name, everyone) in [("sign-in-none", ""), ("sign-in-empty", "[team.everyone]\n")] {
        let closed = Host::of(&cafe(name, everyone), &issuer.options());
        assert_eq!(
            [of(&closed, json!({})), of(&closed, json!({"groups": ["Bar Staff"]}))],
            ["403", "tea"]
        );
    }
    assert_has(&of(&Host::of(&KITCHEN_ON_HTTP, &issuer.options()), json!({})), &["kettle", "tea"]);

    let folder = fresh("sign-in-everyone");
    write(&folder, "skillbake.toml", "[team.everyone]\ngroups = [\"staff\"]\n");
    run(&mut skillbake(&folder, &["check", "."]), "").expect(2, "`everyone` takes no groups");
}

#[test]
fn keys_follow_a_rotation_and_outlast_the_issuer() {
    let issuer = Issuer::start(&["a"]);
    let host = start(&issuer, &[]);
    let [old, new] = ["a", "b"].map(|key| issuer.bearer(key, json!({})));
    let mut socket = host.socket(&old);
    issuer.publish(&["b"]);
    assert_eq!([seen(&host, &new), seen(&host, &old)], ["greet", "401"]);
    assert_has(&socket.receive(), &["revoked"]);
    for forged in ["c", "d", "e", "f", "g", "h", "i", "j"] {
        assert_eq!(seen(&host, &issuer.bearer(forged, json!({}))), "401");
    }
    assert!(issuer.state.lock().unwrap().fetches <= 4);

    let host = start(&issuer, &[]);
    issuer.publish(&[]);
    assert_eq!([seen(&host, &old), seen(&host, &new)], ["401", "greet"]);
}

#[test]
fn a_host_starts_while_its_issuer_is_down_but_not_with_a_wrong_one() {
    let issuer = Issuer::start(&[]);
    let file = fresh("sign-in-down").join("tokens");
    let ci = issue(&CAFE, &file, &["ci"]);
    let host = start(&issuer, &["--tokens", file.to_str().unwrap(), "--log", "error"]);
    let ann = issuer.bearer("a", json!({}));
    assert_eq!([seen(&host, &ann), seen(&host, &ci)], ["503", "greet payroll tea"]);
    issuer.publish(&["a"]);
    soon_gets(&host, "GET /tools", &ann, 200);

    let url = &issuer.url;
    for (wrong, says) in [
        (format!("{url}/"), &format!("calls itself `{url}`")[..]),
        (format!("{url}x"), "publishes no OpenID"),
        ("http://id.example".into(), "https://"),
        ("id.example".into(), "https://"),
    ] {
        let args = ["serve", "--http", "0", "--audience", "x", "--issuer", &wrong];
        run(&mut command(&*CAFE, &args), "").expect(2, says);
    }
}

#[test]
fn a_file_of_keys_needs_no_issuer_and_is_read_again() {
    let (issuer, folder) = (Issuer::start(&["c"]), fresh("sign-in-jwks"));
    let file = folder.join("keys.json");
    let options = [&issuer.options()[..], &["--jwks", file.to_str().unwrap()]].concat();
    for (content, says) in [
        ("[]", "not a JSON Web Key Set"),
        (r#"{"keys": [{"kty": "oct", "k": "AAAA"}]}"#, "no public key"),
    ] {
        write(&folder, "keys.json", content);
        run(command(&*CAFE, &["serve", "--http", "0"]).args(&options), "").expect(2, says);
    }
    write(&folder, "keys.json", format!("\u{feff}{}\r\n", key_set(&["a"])));
    let mut host = Host::of(&CAFE, &[&options[..], &["--log", "error"]].concat());
    let [old, new, issuers] = ["a", "b", "c"].map(|key| issuer.bearer(key, json!({})));
    assert_eq!([seen(&host, &old), seen(&host, &issuers)], ["greet", "401"]);
    write(&folder, "keys.json", "{");
    assert_has(&host.logged(), &["the earlier keys stay in force"]);
    write(&folder, "keys.json", key_set(&["b"]));
    soon_gets(&host, "GET /tools", &new, 200);
    assert_eq!((seen(&host, &old), issuer.state.lock().unwrap().fetches), ("401".into(), 0));
}

#[test]
fn a_persons_calls_and_downloads_are_recorded_as_theirs() {
    let (issuer, folder) = (Issuer::start(&["a"]), fresh("sign-in-download"));
    write(&folder, "key", token(""));
    let [tokens, key] = ["tokens", "key"].map(|name| folder.join(name).display().to_string());
    // A static token of the same name has the whole library.
    issue(&CAFE, tokens.as_ref(), &["ann@example.com"]);
    let options = ["--audit", folder.to_str().unwrap(), "--tokens", &tokens, "--signing-key", &key];
    let [host, copy, stranger] =
        [&options[..], &options, &options[..4]].map(|it| start(&issuer, it));
    let ann = issuer.bearer("a", json!({"groups": ["Bar Staff"]}));
    let prompt = host.text("POST /tools/tea", &ann, r#"{"instruction": "x"}"#).1;
    let link = prompt.split(&host.address).nth(1).unwrap().split(['\'', ' ']).next().unwrap();
    assert_eq!(copy.ask(&format!("HEAD {link}"), "", "").0, 200);
    assert_eq!(copy.ask(&format!("GET {link}"), "", "").0, 200);
    assert_has(&stranger.text(&format!("GET {link}"), "", "").1, &["--signing-key"]);
    let signed = link.split_once("%7E").unwrap().0;
    let as_another = URL_SAFE_NO_PAD.encode(json!(["bob", "id-7", "+bar"]).to_string());
    for forged in [
        link.replace("/tea/", "/greet/"),
        format!("{signed}%7E{as_another}"),
        format!("{signed}ann@example.com"),
    ] {
        assert_eq!(host.ask(&format!("GET {forged}"), "", "").0, 401, "{forged}");
    }
    let unverified =
        issuer.bearer("a", json!({"email_verified": false, "preferred_username": "ann"}));
    host.ask("GET /skills/greet/archive", &unverified, "");
    let log = read(&folder, "logs/tool-calls.log");
    let said = log.lines().map(|line| {
        let record: Value = serde_json::from_str(line).unwrap();
        Value::from_iter(["tool", "user", "subject", "teams"].map(|key| record[key].clone()))
    });
    let expected = json!([
        ["tea", "ann@example.com", "id-7", ["bar"]],
        ["archive", "ann@example.com", "id-7", ["bar"]],
        ["archive", "ann", "id-7", ["everyone"]],
    ]);
    assert_eq!(Value::from_iter(said), expected);
}

#[test]
fn install_writes_a_clients_id_in_place_of_its_token() {
    let home = fresh("sign-in-install");
    let install = |client: &str, more: &[&str]| {
        let args = [
            "install",
            client,
            "--scope",
            "user",
            "--no-suggest",
            "--url",
            "https://skills.example",
        ];
        run(command(&*CAFE, &args).args(more).env_clear().env("HOME", &home).current_dir(&home), "")
    };
    for (client, file, written) in [
        ("claude-code", ".claude.json", "\"callbackPort\": 33418"),
        ("codex", ".codex/config.toml", "client_id = \"desk\""),
        ("gemini", ".gemini/settings.json", "\"clientId\": \"desk\""),
        ("copilot", ".copilot/mcp-config.json", "\"oauthClientId\": \"desk\""),
        ("cursor", ".cursor/mcp.json", "\"CLIENT_ID\": \"desk\""),
    ] {
        install(client, &[]).expect(0, "SKILLBAKE_TOKEN");
        install(client, &["--client-id", "desk"]).expect(0, "To sign in");
        let config = read(&home, file);
        assert!(config.contains(written) && !config.contains("SKILLBAKE_TOKEN"), "{config}");
        install(client, &["--client-id", "desk"]).expect(0, "no change");
        install(client, &[]).expect(0, "");
        assert!(!read(&home, file).contains("desk"));
        for before in [&[][..], &["--client-id", "desk"]] {
            install(client, before).expect(0, "");
            install(client, &["--no-token"]).expect(0, "");
            assert!(!["desk", "TOKEN"].iter().any(|word| read(&home, file).contains(word)));
        }
        install(client, &["--client-id", "desk"]).expect(0, "");
        let remove = ["install", client, "--scope", "user", "--remove"];
        run(command(&*CAFE, &remove).env_clear().env("HOME", &home), "").expect(0, "");
    }
    install("windsurf", &["--client-id", "desk"]).expect(2, "--no-token");
    install("codex", &["--client-id", "${HOME}"]).expect(2, "as the issuer shows it");
}
