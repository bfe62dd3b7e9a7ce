//! Text that resembles a secret and is none.

use super::{Mint, found};

#[test]
fn a_token_needs_its_length_and_its_boundaries() {
    let mut mint = Mint(1);
    for text in [
        format!("ghp_{}", mint.alnum(35)),
        format!("GHP_{}", mint.alnum(36)),
        format!("npm_{}", mint.alnum(37)),
        format!("x{}", mint.github()),
        format!("glpat-{}...", mint.alnum(22)),
        format!("{}/AKIA{}/", mint.alnum(60), mint.text("A-Z2-7", 16)),
        format!("next_page_token: {}", mint.alnum(32)),
        format!("cache_key = \"{}\"", mint.text("0-9a-f", 40)),
        format!("STRIPE_KEY=pk_live_{}", mint.alnum(24)),
        format!("-----BEGIN PUBLIC KEY-----\n{}\n", mint.alnum(64)),
        format!("-----BEGIN PRIVATE KEY-----\n{}\n...", mint.alnum(64)),
    ] {
        assert_eq!(found(&text), [], "{text}");
    }
}

#[test]
fn placeholders_are_not_findings() {
    for filler in ["x", "0", "0123456789", "abc123def456", "a1b2c3d4e5f6", "YourTokenGoesHere"] {
        let text = format!("TOKEN=ghp_{}", &filler.repeat(36)[..36]);
        assert_eq!(found(&text), [], "{text}");
    }
    let documented = format!("AKIA{}EXAMPLE", Mint(2).text("A-Z", 9));
    assert_eq!(found(&documented), []);
}

#[test]
fn code_and_prose_are_not_findings() {
    for text in [
        "api_key = os.environ[\"API_KEY\"]",
        "password: Base64EncodedString",
        "const token = session.v2_oauth2.token;",
        "pub const BAD_PASSWORD: u32 = 131072u32;",
        "secret = sha256(seed)",
        "password: ${{ secrets.DB_PASSWORD }}",
        "password = \"SecurePass123!\"",
        "api_key: your-api-key-here",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Use Bearer authentication/authorization.",
        "postgres://user:password@localhost/app",
        "https://host:8443?mail=someone@somewhere.org",
        "docker run -u 1000:1000 image",
        "sk-proj-planning-and-delivery-checklist-for-the-quarterly-review",
        "-----BEGIN PRIVATE KEY-----\n<your key>\n-----END PRIVATE KEY-----",
    ] {
        assert_eq!(found(text), [], "{text}");
    }
}
