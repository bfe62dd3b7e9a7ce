//! A server whose own tools ask a language model, with a named skill as the system prompt.
//!
//! ```text
//! MODEL_NAME=llama3.2 cargo run --example model_agent -- \
//!     call analyse '{"skill": "code-security", "text": "eval(request.body)"}'
//! ```
//!
//! | Variable | Is | Default |
//! |---|---|---|
//! | `MODEL_URL` | an OpenAI-compatible address | Ollama's, `http://127.0.0.1:11434/v1` |
//! | `MODEL_NAME` | the model to ask | none; it must be set |
//! | `MODEL_KEY` | a bearer token | none |
//! | `MODEL_TIMEOUT` | the seconds to wait for an answer | 120 |
//!
//! The guard scans a call's arguments before [`Tool::call`] runs, so a text that holds a secret is
//! refused and never leaves this machine. This file needs no code for that.
//!
//! Here `ureq` has no TLS. For an `https://` address, keep its default features in your own crate.

use std::env;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use skillbake_server::{Call, Kind, Param, Refusal, Reply, Spec, Tool};

// In a crate of your own, a `build.rs` that calls `skillbake::build_script` sets this variable.
include!(env!("SKILLBAKE_CATALOG"));

const PARAMS: &[Param] = &[
    Param::required("skill", Kind::Text, "The skill that becomes the system prompt"),
    Param::required("text", Kind::Text, "What the model is given"),
];

/// Each tool's name, its description, and what the model is told to do with the text.
const TASKS: [(&str, &str, &str); 4] = [
    ("chat", "Ask another model, which follows a skill.", "Answer the user's message."),
    (
        "analyse",
        "Have another model analyse a text by a skill.",
        "Analyse the user's text, and list what you find.",
    ),
    (
        "complete",
        "Have another model continue a text by a skill.",
        "Continue the user's text. Write only the continuation.",
    ),
    (
        "summarise",
        "Have another model summarise a text by a skill.",
        "Summarise the user's text in a few sentences.",
    ),
];

struct Model {
    http: ureq::Agent,
    url: String,
    name: String,
    key: Option<String>,
}

struct Task {
    name: &'static str,
    description: &'static str,
    order: &'static str,
    model: Arc<Model>,
}

/// None of these repeats the service's own words, which may quote the key.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("the model did not answer in time; send a shorter text, or raise MODEL_TIMEOUT")]
    Timeout,
    #[error("the model's service limits the rate of calls; try again in {0} seconds")]
    RateLimit(u32),
    #[error(
        "the model's service failed with status {0}; check MODEL_NAME and MODEL_KEY, or try later"
    )]
    Status(u16),
    #[error("cannot reach the model ({0}); check MODEL_URL, and that the service is running")]
    Unreachable(ureq::Error),
    #[error("the answer is not a chat completion; check that MODEL_URL ends in /v1")]
    NotACompletion,
}

#[derive(Debug, thiserror::Error)]
enum BadSetting {
    #[error("set MODEL_NAME to the model to ask")]
    Name,
    #[error("MODEL_TIMEOUT must be a whole number of seconds")]
    Timeout,
}

impl Model {
    fn from_environment() -> Result<Self, BadSetting> {
        let name = env::var("MODEL_NAME").map_err(|_| BadSetting::Name)?;
        let seconds = env::var("MODEL_TIMEOUT").map_or(Ok(120), |seconds| seconds.parse::<u32>());
        let seconds = seconds.map_err(|_| BadSetting::Timeout)?;
        let base = env::var("MODEL_URL").unwrap_or("http://127.0.0.1:11434/v1".into());
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(Duration::from_secs(seconds.into())))
            .http_status_as_error(false);
        Ok(Self {
            http: config.build().into(),
            url: format!("{}/chat/completions", base.trim_end_matches('/')),
            name,
            key: env::var("MODEL_KEY").ok(),
        })
    }

    fn ask(&self, system: &str, text: &str) -> Result<String, Failure> {
        const USUAL_WAIT: u32 = 30;

        let messages =
            json!([{"role": "system", "content": system}, {"role": "user", "content": text}]);
        let mut request = self.http.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response =
            request.send(json!({"model": self.name, "messages": messages}).to_string())?;
        match response.status().as_u16() {
            200 => {}
            429 => {
                let header = response.headers().get("retry-after");
                let wait = header.and_then(|value| value.to_str().ok()?.parse().ok());
                return Err(Failure::RateLimit(wait.unwrap_or(USUAL_WAIT)));
            }
            status => return Err(Failure::Status(status)),
        }
        let answer: Value =
            serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap_or_default();
        let said = answer["choices"][0]["message"]["content"].as_str();
        said.map(str::to_owned).ok_or(Failure::NotACompletion)
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            other => Self::Unreachable(other),
        }
    }
}

impl Tool for Task {
    fn spec(&self) -> Spec<'_> {
        let Self { name, description, .. } = *self;
        Spec { name, title: name, description, params: PARAMS, read_only: true }
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        let skill = call.skill_prompt(call.text("skill").unwrap_or_default())?;
        // The caller's text is a message of its own, and so never part of the system prompt.
        let answer = self
            .model
            .ask(&format!("{skill}\n{}", self.order), call.text("text").unwrap_or_default());
        answer.map(Reply::text).map_err(|failure| Refusal::by_rule("model", failure.to_string()))
    }

    /// Without this, the sandbox would refuse the connection.
    fn does_io(&self) -> bool {
        true
    }
}

fn main() -> ExitCode {
    let model = match Model::from_environment() {
        Ok(model) => Arc::new(model),
        Err(fix) => {
            eprintln!("error: {fix}");
            return ExitCode::from(2);
        }
    };
    let tools = TASKS.map(|(name, description, order)| {
        Box::new(Task { name, description, order, model: model.clone() }) as Box<dyn Tool>
    });
    skillbake_server::run(&CATALOG, tools.into()).into()
}
