//! The stricter rule for a call's arguments.

use super::super::is_secret_key;
use super::{Mint, scanner};
use crate::finding::Confidence;

#[test]
fn secret_keys() {
    let secret = "password api_key apiKey APIKey x-api-key client-secret DB_PASSWORD PGPASSWORD \
        authorization accessToken GITHUB_TOKEN db.pass private_key password2 secret_key_base";
    let other = "max_tokens tokenizer next_page_token key token secretName password_policy \
        has_password public_key compass monkey author first_pass pwd secretary keyword value ";
    for key in secret.split(' ') {
        assert!(is_secret_key(key), "{key}");
    }
    for key in other.split(' ') {
        assert!(!is_secret_key(key), "{key}");
    }
}

#[test]
fn any_literal_under_a_secret_key_is_certain() {
    let values = "secret|password|hunter2|1234|changeme|string1|pä$$wörd|$ecr3t|Bearer abc\
        |correct horse battery staple|hunter2 is it|env1ronment";
    for value in values.split('|') {
        for key in ["password", "api_key", "Authorization"] {
            let findings = scanner().scan_field(key, value);
            let findings: Vec<_> = findings.into_iter().map(|f| (f.range, f.confidence)).collect();
            assert_eq!(findings, [(0..value.len(), Confidence::Certain)], "{value}");
        }
    }
}

#[test]
fn references_masks_types_and_descriptions_are_not_literals() {
    let values = "; ;${DB_PASS};$TOKEN;<token>;{{key}};%TOKEN%;***;••••;sk-...;[REDACTED];string;\
        string | null;Optional[str];required;true;env:X;process.env.X;op://vault/item/field;\
        YOUR_API_KEY;OPENAI_API_KEY;your-key-here;Bearer ${T};Bearer <token>;$(pass show db);\
        The user's password;Must be at least 12 characters.;string (min 8 chars);\
        hashed with bcrypt;用户的登录密码";
    for value in values.split(';') {
        assert_eq!(scanner().scan_field("password", value), [], "{value}");
    }
}

#[test]
fn an_ambiguous_key_needs_a_value_like_a_credential() {
    for value in ["ETH", "IDENTIFIER", "left_parenthesis_token", "color.brand.primary.500"] {
        assert_eq!(scanner().scan_field("token", value), [], "{value}");
    }
    let value = Mint(1).alnum(32);
    assert_eq!(scanner().scan_field("token", &value).len(), 1);
    assert_eq!(scanner().scan_field("next_page_token", &value), []);
}

#[test]
fn a_token_is_found_under_any_key_and_inside_a_reference() {
    let token = Mint(2).github();
    for key in ["task", "password"] {
        let value = format!("${{TOKEN:-{token}}}");
        let findings = scanner().scan_field(key, &value);
        assert_eq!(value[findings[0].range.clone()], token);
    }
    assert_eq!(scanner().scan_field("password", &token)[0].format, "github-token");
}
