//! The web page's static files. They hold nothing of the library, so they need no token.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::routing::get;

use crate::http::headers::typed;
use crate::http::host::{Host, State};

/// The page runs its own script alone, never parses text as HTML, and talks only to this server
/// and its issuer, which follows.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; connect-src 'self'";

/// The path, media type and text of each.
const FILES: [(&str, &str, &str); 16] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/page/style.css", "text/css", include_str!("../page/style.css")),
    ("/page/icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
    ("/page/main.js", "text/javascript", include_str!("../page/main.js")),
    ("/page/dom.js", "text/javascript", include_str!("../page/dom.js")),
    ("/page/skill.js", "text/javascript", include_str!("../page/skill.js")),
    ("/page/tools.js", "text/javascript", include_str!("../page/tools.js")),
    ("/page/search.js", "text/javascript", include_str!("../page/search.js")),
    ("/page/connect.js", "text/javascript", include_str!("../page/connect.js")),
    ("/page/server.js", "text/javascript", include_str!("../page/server.js")),
    ("/page/token.js", "text/javascript", include_str!("../page/token.js")),
    ("/page/sign-in.js", "text/javascript", include_str!("../page/sign-in.js")),
    ("/page/oauth.js", "text/javascript", include_str!("../page/oauth.js")),
    ("/page/usage.js", "text/javascript", include_str!("../page/usage.js")),
    ("/page/file.js", "text/javascript", include_str!("../page/file.js")),
    ("/page/governance.js", "text/javascript", include_str!("../page/governance.js")),
];

pub fn routes() -> Router<Arc<Host>> {
    let mut router = Router::new();
    for (path, media_type, text) in FILES {
        let reply = async move |host: State| {
            let mut policy = vec![POLICY.to_owned()];
            policy.extend(host.sign_in.iter().flat_map(|sign_in| sign_in.origins()));
            ([(CONTENT_SECURITY_POLICY, policy.join(" "))], typed(media_type, text))
        };
        router = router.route(path, get(reply));
    }
    router
}

pub fn has(path: &str) -> bool {
    FILES.iter().any(|(own, ..)| *own == path)
}
