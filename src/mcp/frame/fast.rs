//! Answers `tools/list` and `tools/call` from pre-rendered bytes.
//!
//! It takes only a request that rmcp would plainly pass to the handler, and leaves all others to
//! rmcp. A differential test holds the two answers equal.

use rmcp::model::{ClientCapabilities, Implementation};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::message::{self, Request, Text, present};
use crate::call::view::Caller;
use crate::mcp::route::Server;
use crate::mcp::route::handler::{MODERN, TTL_MS, cache_scope, client_label, unknown_tool};

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    /// A revision with `initialize`.
    Legacy,
    /// 2026-07-28.
    Modern,
}

pub struct Fast {
    legacy: Caller,
    modern: Caller,
    /// The capabilities and the identity that `modern` was made from. A client repeats them.
    validated: Option<(String, Option<String>)>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params<'l> {
    #[serde(borrow)]
    pub name: Option<Text<'l>>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub arguments: Option<&'l RawValue>,
    #[serde(borrow, default, rename = "_meta", deserialize_with = "present")]
    meta: Option<&'l RawValue>,
}

#[derive(Default, Deserialize)]
struct Meta<'l> {
    #[serde(
        borrow,
        default,
        rename = "io.modelcontextprotocol/protocolVersion",
        deserialize_with = "present"
    )]
    version: Option<&'l RawValue>,
    #[serde(borrow, rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<&'l RawValue>,
    #[serde(
        borrow,
        default,
        rename = "io.modelcontextprotocol/clientInfo",
        deserialize_with = "present"
    )]
    client: Option<&'l RawValue>,
}

impl Fast {
    pub fn new(caller: Caller) -> Self {
        Self { legacy: caller.clone(), modern: caller, validated: None }
    }

    /// Names the client that made the handshake.
    pub fn introduce(&mut self, client: std::sync::Arc<str>) {
        (self.legacy.client, self.validated) = (client, None);
    }

    /// Whether it has answered. `admits` says whether the transport takes a request of an era.
    pub fn answer(
        &mut self,
        server: &Server,
        request: &Request<'_>,
        admits: impl Fn(Era) -> bool,
        out: &mut Vec<u8>,
    ) -> bool {
        self.try_answer(server, request, |era, _| admits(era), out).is_some()
    }

    /// Whether a request is a `server/discover` that rmcp would plainly answer.
    pub fn is_discovery(&mut self, server: &Server, request: &Request<'_>) -> bool {
        if request.method != "server/discover" {
            return false;
        }
        let Some(Params { name: None, arguments: None, meta }) = object(request.params) else {
            return false;
        };
        object(meta).and_then(|meta| self.era(server, &meta)) == Some(Era::Modern)
    }

    pub fn try_answer(
        &mut self,
        server: &Server,
        request: &Request<'_>,
        admits: impl Fn(Era, &Params<'_>) -> bool,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let is_call = request.method == "tools/call";
        if !is_call && request.method != "tools/list" {
            return None;
        }
        let params: Params<'_> = object(request.params)?;
        let era = self.era(server, &object(params.meta)?).filter(|era| admits(*era, &params))?;
        let caller = if era == Era::Modern { &self.modern } else { &self.legacy };
        let server_info = (era == Era::Modern).then(|| server.info());
        let id = request.id.get();
        match (is_call, params.name, params.arguments.map(message::value)) {
            (false, None, None) => {
                open_result(out, id, era);
                out.extend_from_slice(b"\"tools\":");
                out.extend_from_slice(server.listing(caller).as_bytes());
                if let Some(info) = server_info {
                    let scope = cache_scope(caller);
                    out.extend_from_slice(
                        format!(r#","ttlMs":{TTL_MS},"cacheScope":"{scope}","_meta":{{{info}}}"#)
                            .as_bytes(),
                    );
                }
            }
            (true, Some(Text(name)), arguments) => {
                let arguments = match arguments {
                    None => Map::new(),
                    Some(Ok(Value::Object(arguments))) => arguments,
                    Some(_) => return None,
                };
                match server.call(caller, &name, arguments) {
                    Ok(reply) => {
                        open_result(out, id, era);
                        reply.write_fields(server.catalog, server_info, out);
                    }
                    Err(unknown) => {
                        message::write_reply(out, id, "error", &unknown_tool(unknown));
                        return Some(());
                    }
                }
            }
            _ => return None,
        }
        out.extend_from_slice(b"}}");
        Some(())
    }

    fn era(&mut self, server: &Server, meta: &Meta<'_>) -> Option<Era> {
        let Some(version) = meta.version else {
            return meta.client.is_none().then_some(Era::Legacy);
        };
        if version.get().trim_matches('"') != MODERN {
            return None;
        }
        let capabilities = meta.capabilities?.get();
        let client = meta.client.map(RawValue::get);
        if self
            .validated
            .as_ref()
            .is_none_or(|known| (&*known.0, known.1.as_deref()) != (capabilities, client))
        {
            object::<ClientCapabilities>(meta.capabilities)?;
            let identity = client.map(serde_json::from_str::<Implementation>).transpose().ok()?;
            self.modern.client = identity
                .map_or(self.legacy.client.clone(), |identity| client_label(server, &identity));
            self.validated = Some((capabilities.into(), client.map(str::to_owned)));
        }
        Some(Era::Modern)
    }
}

/// serde would also take an array for a struct.
fn object<'l, T: Default + Deserialize<'l>>(raw: Option<&'l RawValue>) -> Option<T> {
    match raw.map(RawValue::get) {
        None => Some(T::default()),
        Some(text) if text.starts_with('{') => serde_json::from_str(text).ok(),
        Some(_) => None,
    }
}

fn open_result(out: &mut Vec<u8>, id: &str, era: Era) {
    message::open_reply(out, id, "result");
    out.extend_from_slice(if era == Era::Modern { br#"{"resultType":"complete","# } else { b"{" });
}
