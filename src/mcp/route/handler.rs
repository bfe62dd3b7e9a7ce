//! The server as rmcp sees it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::dispatch::Unknown;
use super::server::{SERVER_INFO, Server};
use super::{prompts, resources};
use crate::call::reply::Refusal;
use crate::call::view::Caller;
use crate::render::Invoker;

pub const MODERN: &str = "2026-07-28";
/// The content never changes, but a new build may take this one's place.
pub const TTL_MS: u64 = 3_600_000;

/// The methods that rmcp passes on as unknown when their parameters are wrong, and what they take.
const METHODS: [(&str, &str); 13] = [
    ("tools/call", "`name`, and `arguments` as an object"),
    ("tools/list", "an optional `cursor`"),
    ("prompts/get", "`name`, and `arguments` as an object"),
    ("prompts/list", "an optional `cursor`"),
    ("resources/read", "`uri`"),
    ("resources/list", "an optional `cursor`"),
    ("resources/templates/list", "an optional `cursor`"),
    ("resources/directory/read", "`uri`"),
    ("skills/get", "`uri`"),
    ("skills/list", "an optional `cursor`"),
    ("completion/complete", "`ref` and `argument`"),
    ("server/discover", "only `_meta`"),
    ("ping", "nothing"),
];

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

pub struct Handler {
    server: Arc<Server>,
    caller: Caller,
}

pub fn cache_scope(caller: &Caller) -> &'static str {
    if caller.private { "private" } else { "public" }
}

/// How a client is named in a record.
pub fn client_label(server: &Server, client: &Implementation) -> Arc<str> {
    server.quotable(format!("{} {}", client.name, client.version).trim()).into()
}

pub fn unknown_tool(Unknown(message): Unknown) -> ErrorData {
    ErrorData::invalid_params(message, None)
}

impl From<Refusal> for ErrorData {
    fn from(refusal: Refusal) -> Self {
        match &*refusal.rule {
            "unknown-resource" => Self::resource_not_found(refusal.message, refusal.data),
            "audit" => Self::internal_error(refusal.message, None),
            _ => Self::invalid_params(refusal.message, None),
        }
    }
}

impl Handler {
    pub fn new(server: Arc<Server>, caller: Caller) -> Self {
        Self { server, caller }
    }

    /// The result of `server/discover`.
    pub fn discovery(&self) -> DiscoverResult {
        let mut result = DiscoverResult::from_server_info(
            self.supported_protocol_versions().into(),
            self.get_info(),
        );
        result.ttl_ms = TTL_MS;
        result.cache_scope =
            if self.caller.private { CacheScope::Private } else { CacheScope::Public };
        result
    }

    /// Runs a route, and gives its result what the era adds. rmcp drops what a type lacks.
    fn answer<T: DeserializeOwned>(
        &self,
        context: &Context,
        route: impl FnOnce(&Server, &Caller) -> Result<Value, ErrorData>,
    ) -> Result<T, ErrorData> {
        let mut caller = self.caller.clone();
        // Over HTTP there is no handshake to remember, and the User-Agent has named the client.
        let from_handshake =
            || if &*caller.client == "unknown" { context.client_info() } else { None };
        if let Some(client) = context.meta.client_info().or_else(from_handshake) {
            caller.client = client_label(&self.server, &client);
        }
        // A task that panics sends no reply.
        let result = catch_unwind(AssertUnwindSafe(|| route(&self.server, &caller)));
        let mut result = result.unwrap_or_else(|_| {
            Err(ErrorData::internal_error("this is a bug in the server", None))
        })?;
        result["ttlMs"] = TTL_MS.into();
        result["cacheScope"] = cache_scope(&caller).into();
        if context.protocol_version().is_some_and(|version| version.as_str() >= MODERN) {
            result["_meta"][SERVER_INFO] = self.server.identity();
        }
        serde_json::from_value(result)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

fn cursor(page: &Page) -> Option<&str> {
    page.as_ref()?.cursor.as_deref()
}

fn one_page(page: &Page) -> Result<(), Refusal> {
    resources::start(cursor(page), 0).map(drop)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let root = self.server.catalog.root();
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        ServerConfig::new(capabilities.enable_skills_with_directory_read().build())
            .with_server_info(Implementation::new(
                self.server.catalog.str(root.name),
                self.server.catalog.str(root.version),
            ))
            .with_instructions(self.server.instructions(&self.caller))
    }

    async fn discover(&self, _: Context) -> Result<DiscoverResult, ErrorData> {
        Ok(self.discovery())
    }

    async fn list_tools(&self, page: Page, context: Context) -> Result<ListToolsResult, ErrorData> {
        one_page(&page)?;
        self.answer(&context, |server, caller| {
            let tools: Value =
                serde_json::from_str(&server.listing(caller)).expect("the compiler wrote JSON");
            Ok(Value::from_iter([("tools", tools)]))
        })
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = self.answer::<CallToolResult>(&context, |server, caller| {
            let reply = server.call(caller, &call.name, call.arguments.unwrap_or_default());
            Ok(reply.map_err(unknown_tool)?.into_value(server.catalog))
        });
        result.map(Into::into)
    }

    async fn list_prompts(
        &self,
        page: Page,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.answer(&context, |server, caller| {
            Ok(prompts::list(server, caller, cursor(&page), Invoker::User)?)
        })
    }

    async fn get_prompt(
        &self,
        get: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let result = self.answer::<GetPromptResult>(&context, |server, caller| {
            let reply = prompts::get(server, caller, &get.name, get.arguments.unwrap_or_default(), Invoker::User)?;
            let description = reply.entry.map(|entry| server.catalog.str(caller.view.entry(entry).description));
            let content = json!({"type": "text", "text": reply.into_text(server.catalog)});
            Ok(json!({"description": description, "messages": [{"role": "user", "content": content}]}))
        });
        result.map(Into::into)
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        self.answer(&context, |server, caller| {
            Ok(prompts::complete(server, caller.view, &request)?)
        })
    }

    async fn list_resources(
        &self,
        page: Page,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.answer(&context, |_, caller| {
            Ok(resources::list(caller.view, cursor(&page), Invoker::User)?)
        })
    }

    async fn list_resource_templates(
        &self,
        page: Page,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        one_page(&page)?;
        self.answer(&context, |_, _| Ok(resources::templates()))
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let result = self.answer::<ReadResourceResult>(&context, |server, caller| {
            Ok(resources::read(server, caller, &read.uri)?)
        });
        result.map(Into::into)
    }

    async fn list_skills(
        &self,
        page: Page,
        context: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        self.answer(&context, |_, caller| Ok(resources::list_skills(caller.view, cursor(&page))?))
    }

    async fn get_skill(
        &self,
        get: GetSkillRequestParams,
        context: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        self.answer(&context, |server, caller| {
            Ok(resources::get_skill(server, caller.view, &get.uri)?)
        })
    }

    async fn read_resource_directory(
        &self,
        read: ReadResourceDirectoryRequestParams,
        context: Context,
    ) -> Result<ReadResourceDirectoryResult, ErrorData> {
        resources::start(read.cursor.as_deref(), 0)?;
        self.answer(&context, |server, caller| {
            Ok(resources::directory(server, caller.view, &read.uri)?)
        })
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: Context,
    ) -> Result<CustomResult, ErrorData> {
        Err(match METHODS.iter().find(|(method, _)| *method == request.method) {
            Some((method, takes)) => {
                ErrorData::invalid_params(format!("Invalid params: `{method}` takes {takes}"), None)
            }
            None => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("Method not found: {}", self.server.quotable(&request.method)),
                None,
            ),
        })
    }
}
