//! Tells the credentials in a URL from the rest of it.

/// A URL's parts, without the marks between them.
pub struct Parts<'u> {
    pub scheme: &'u str,
    pub login: &'u str,
    /// The host and the path.
    pub place: &'u str,
    pub query: &'u str,
    pub fragment: &'u str,
}

impl<'u> Parts<'u> {
    pub fn of(url: &'u str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (login, rest) = match end_of_login(rest) {
            Some(at) => (&rest[..at], &rest[at + 1..]),
            None => ("", rest),
        };
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        Self { scheme, login, place, query, fragment }
    }

    /// The URL of another place, with this scheme and login.
    pub fn url_of(&self, place: &str) -> String {
        let separator = if self.scheme.is_empty() { "" } else { "://" };
        let at = if self.login.is_empty() { "" } else { "@" };
        format!("{}{separator}{}{at}{place}", self.scheme, self.login)
    }
}

/// Either `scheme://…` or ssh's `host:path`. `helper::…` would name a program to run.
pub fn is_url(text: &str) -> bool {
    text.split_once(':').is_some_and(|(start, rest)| {
        start.len() > 1
            && !start.contains(['/', '\\'])
            && !start.starts_with('-')
            && !rest.starts_with(':')
    })
}

/// Over ssh, the user's name is part of the address. Elsewhere it may be a token.
pub fn without_credentials(url: &str) -> String {
    let parts = Parts::of(url);
    let is_ssh = parts.scheme.contains("ssh")
        || (parts.scheme.is_empty() && !parts.login.contains(':') && parts.place.contains(':'));
    let user = if is_ssh { parts.login.split(':').next().unwrap_or_default() } else { "" };
    Parts { login: user, ..parts }.url_of(parts.place)
}

/// Where the `@` after a login is. A path and a fragment may hold one too, and a password may hold
/// a slash, though it should not.
fn end_of_login(rest: &str) -> Option<usize> {
    let authority = rest.split('/').next().unwrap_or_default();
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let host = host_and_port.split(':').next().unwrap_or_default();
    let is_known_host = host.contains('.') || host.starts_with('[') || host == "localhost";
    let has_bare_user = authority.split_once('@').is_some_and(|(user, _)| !user.contains(':'));
    // A user's name may have a dot as a host's does, but then no port follows it.
    let port = host_and_port.rsplit_once(':').map_or("", |(_, port)| port);
    let is_host = is_known_host && port.bytes().all(|byte| byte.is_ascii_digit());
    let is_login_whole = has_bare_user || is_host || !authority.contains(':');
    if is_login_whole { authority.rfind('@') } else { rest.rfind('@') }
}
