//! The hosts that a text names, and what kind of place each is.

use std::net::IpAddr;

/// Where anyone can put a file or collect a request, with no name attached: paste sites, link
/// shorteners, tunnels and request collectors.
const ANONYMOUS: &str = "pastebin.com paste.ee paste.rs dpaste.com dpaste.org hastebin.com rentry.co \
    rentry.org glot.io termbin.com ix.io 0x0.st transfer.sh temp.sh file.io catbox.moe gofile.io \
    bit.ly tinyurl.com t.co is.gd goo.gl cutt.ly rb.gy shorturl.at ngrok.io ngrok.app ngrok.dev \
    ngrok-free.app ngrok-free.dev trycloudflare.com loca.lt serveo.net localhost.run lhr.life \
    webhook.site requestbin.com pipedream.net oastify.com interact.sh oast.fun onion";

/// The host of each URL in a text that is in lower case. One that a variable starts has `*` there.
pub fn hosts(text: &[u8]) -> impl Iterator<Item = String> {
    /// A host's name, with room for a login and a port.
    const MAX_AUTHORITY: usize = 400;

    memchr::memmem::find_iter(text, b"://").filter_map(|at| {
        let rest = &text[at + 3..text.len().min(at + MAX_AUTHORITY)];
        let ends = |byte: &u8| *byte <= b' ' || b"/\\?#\"'`)],;|".contains(byte);
        let authority = rest.split(ends).next()?.utf8_chunks().next()?.valid();
        // Chinese text goes on after an address with no blank.
        let authority = authority.split(|c: char| !c.is_ascii() && !c.is_alphanumeric()).next()?;
        host(authority.rsplit('@').next()?)
    })
}

/// The host that a word starts with, unless it is this machine or a placeholder.
pub fn host(word: &str) -> Option<String> {
    let (wildcard, word) = match word.rfind("}.").or(word.rfind(">.")) {
        Some(at) => ("*", &word[at + 1..]),
        None => ("", word),
    };
    // A letter of another alphabet may be there to look like a Latin one. A script without cases
    // counts only in the first label, since after the last it is the next word.
    let first_dot = word.find('.').unwrap_or(0);
    let is_in_name = |(at, c): &(usize, char)| {
        let has_case = c.is_lowercase() || c.is_uppercase();
        has_case
            || matches!(c, '0'..='9' | '.' | '-' | '_')
            || (c.is_alphabetic() && *at < first_dot)
    };
    let end = word.char_indices().find(|it| !is_in_name(it)).map_or(word.len(), |(at, _)| at);
    let name = word[..end].trim_end_matches(['.', '-', '_']);
    let is_local = match name.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => ["localhost", "example.com", "example.org", "example.net"]
            .iter()
            .any(|domain| is_within(name, domain)),
    };
    if is_local || !name.trim_start_matches('.').contains('.') {
        return None;
    }
    Some(format!("{wildcard}{name}"))
}

/// Whether a host is a bare public address, or a place that vouches for nobody.
pub fn is_anonymous(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => !address.is_private() && !address.is_link_local(),
        _ => ANONYMOUS.split_ascii_whitespace().any(|domain| is_within(host, domain)),
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}
