//! Passwords as documents carry them, and text that looks the same.

use base64::prelude::*;

use super::super::Confidence::{Certain, Possible};
use super::{Mint, found, scanner};

/// `§` stands for the secret.
const CARRIERS: &[&str] = &[
    "sshpass -p § ssh deploy@host",
    "sshpass -p '§' scp a b",
    "podman login --username me \\\n  -p § registry.local",
    "az login -u me -p §",
    "mysqldump -h db -u root -p§ shop > shop.sql",
    "mysql -u root -p'§'",
    "some-tool -u admin -p §",
    "sqlcmd -S db -U sa -P \"§\"",
    "redis-cli -h cache -a § ping",
    "ldapsearch -D cn=admin -w §",
    "unzip -P § all.zip",
    "smbclient //nas/share -U me%§",
    "keytool -list -storepass §",
    "requirepass §",
    "machine files.local\n  login me\n  password §\n",
    "ALTER ROLE app WITH ENCRYPTED PASSWORD '§';",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
    "alter user app identified with caching_sha2_password by '§';",
    "CREATE USER app IDENTIFIED BY §;",
    "SET PASSWORD FOR 'app'@'%' = '§';",
    "ENV DB_PASSWORD §",
    "setx SERVICE_API_KEY \"§\"",
    "aws configure set aws_secret_access_key §",
    "**API key:** `§`",
    "Your secret key is §.",
    "| API key | § |",
    "| `DB_PASSWORD` | string | no | `§` |",
    "| User | Password | Role |\n|---|:--|---|\n| ann | see the vault | a |\n| bob | § | b |\n",
    "User | Password\n--- | ---\nbob | `§`",
    "<tr><td>API_KEY</td><td>§</td></tr>",
    "key = os.environ.get(\"API_KEY\", \"§\")",
    "password = os.getenv(\"PW\", \"§\")",
    "const key = process.env.API_KEY || '§';",
    "const apiKey = options.key ?? \"§\";",
    "token = os.getenv(\"AUTH_TOKEN\") or \"§\"",
    "env::var(\"API_KEY\").unwrap_or_else(|_| \"§\".into())",
    "define('DB_PASSWORD', '§');",
    "parser.add_argument(\"--password\", type=str, default=\"§\")",
    "{{ db_password | default('§') }}",
    "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}",
    "api_key:\n  description: For the service\n  default: §\n",
    "- name: API_KEY\n  value: §\n",
    "<add key=\"ApiKey\" value=\"§\" />",
    "source.setPassword(\"§\");",
];

#[test]
fn a_password_is_found_however_a_document_carries_it() {
    const DRAWS: usize = 40;
    let mut mint = Mint(15);
    for carrier in CARRIERS {
        let mut caught = 0;
        for draw in 0..DRAWS {
            let secret = mint.alnum(16 + draw % 17);
            let text = carrier.replace('§', &secret);
            let values: Vec<_> = found(&text).into_iter().map(|(value, ..)| value).collect();
            caught += usize::from(values == [&secret]);
        }
        // Now and then, chance makes something that reads as words.
        assert!(caught >= DRAWS - 3, "{caught} of {DRAWS} in {carrier}");
        for placeholder in [
            "$DB_PASSWORD",
            "$OraclePassword$",
            "<your-password>",
            "your_password_here",
            "xxxxxxxxxxxx",
        ] {
            assert_eq!(found(&carrier.replace('§', placeholder)), [], "{carrier}");
        }
    }
}

#[test]
fn what_only_looks_like_one_is_not() {
    let mut mint = Mint(16);
    let uuid = [8, 4, 4, 4, 12].map(|length| mint.text("0-9a-f", length)).join("-");
    for text in [
        "docker run -u app -p 8080:80 web",
        "mysql -u root -p shop_2024_backup",
        "mkdir -p §",
        "mysql -e 'select 1'; mkdir -p §",
        "API key: ask the platform team",
        "The primary key §",
        "next page token §",
        "client.apiKey = fallbackApiKey",
        "password = rawUserSuppliedInput",
        "const id = process.env.BUILD_ID || '§';",
        "getSecret(\"§\")",
        "password:\n  type: string\nbuild:\n  default: §\n",
        "| Commit | Password changed |\n|---|---|\n| § | yes |",
        "| Commit | Password |\n|---|---|\n| § | not set |",
        &format!("![](https://files.local/a.png?alt=media&token={uuid})"),
    ] {
        assert_eq!(found(&text.replace('§', &mint.alnum(24))), [], "{text}");
    }
    assert_eq!(found(&format!("https://api.local/v1?api_key={uuid}")).len(), 1);
}

#[test]
fn a_key_that_is_meant_for_browsers_passes() {
    let mut mint = Mint(17);
    let mut key = |role: &str| {
        let claims = format!(r#"{{"iss":"supabase","ref":"abc","role":"{role}"}}"#);
        let parts = [r#"{"alg":"HS256","typ":"JWT"}"#, &claims]
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part));
        format!("SUPABASE_KEY={}.{}", parts.join("."), mint.alnum(43))
    };
    assert_eq!(found(&key("anon")), []);
    assert_eq!(found(&key("service_role"))[0].1, "jwt");
}

#[test]
fn a_format_outranks_the_name_of_its_variable() {
    let text = format!("MAILGUN_API_KEY=key-{}", Mint(18).text("0-9a-f", 32));
    assert_eq!(scanner().scan(text.as_bytes())[0].format, "mailgun-key");
}

#[test]
fn only_a_random_value_under_a_plain_name_is_certain() {
    let value = Mint(19).alnum(32);
    let confidence = |text: &str| found(&text.replace('§', &value))[0].2;
    for carrier in CARRIERS {
        assert_eq!(confidence(carrier), Certain, "{carrier}");
    }
    for carrier in ["token: §", "auth = '§'", "NEXT_PUBLIC_API_KEY=§", "the bearer §"] {
        assert_eq!(confidence(carrier), Possible, "{carrier}");
    }
    for chosen in ["meeting123", "Wint3rG4rd3n!9"] {
        assert_eq!(confidence(&format!("password: {chosen}")), Possible, "{chosen}");
    }
}

#[test]
fn a_google_key_is_public_only_in_a_firebase_config() {
    let key = format!("AIzaSy{}", Mint(20).alnum(33));
    for (carrier, confidence) in [
        ("{ apiKey: '§', authDomain: 'shop.test' }", Possible),
        ("VITE_FIREBASE_API_KEY=§", Possible),
        ("<key>API_KEY</key>\n<string>§</string>\n<key>GCM_SENDER_ID</key>", Possible),
        ("{ apiKey: '§' }, { authDomain: 'shop.test' }", Certain),
        ("{ geminiKey: '§', authDomain: 'shop.test' }", Certain),
    ] {
        let text = carrier.replace('§', &key);
        assert_eq!(found(&text), [(&*key, "google-api-key", confidence)], "{carrier}");
    }
}

#[test]
fn private_web_keys_and_pgpass_lines_are_found() {
    let value = Mint(21).alnum(43);
    for (carrier, format) in [
        (r#"{"kty": "EC", "crv": "P-256", "d": "§"}"#, Some("jwk-private-key")),
        (r#"{\"k\":\"§\",\"kty\":\"oct\"}"#, Some("jwk-private-key")),
        (r#"{"kty": "RSA", "n": "§", "e": "AQAB"}"#, None),
        (r#"[{"kty": "EC"}, {"d": "§"}]"#, None),
        ("db.internal:5432:shop:app:§\n", Some("pgpass-password")),
        ("echo '*:*:*:app:§' >> file", Some("pgpass-password")),
        ("arn:aws:kms:*:*:alias:§", None),
    ] {
        let text = carrier.replace('§', &value);
        let expected = Vec::from_iter(format.map(|format| (&*value, format, Certain)));
        assert_eq!(found(&text), expected, "{carrier}");
    }
}
