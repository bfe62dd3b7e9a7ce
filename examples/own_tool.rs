//! A server with a tool of its own beside the compiled skills, behind the same guard and audit.
//!
//! ```text
//! cargo run --example own_tool -- call count_words '{"text": "one two three"}'
//! ```

use std::process::ExitCode;

use skillbake_server::{Call, Kind, Param, Refusal, Reply, Spec, Tool};

// In a crate of your own, a `build.rs` that calls `skillbake::build_script` sets this variable.
include!(env!("SKILLBAKE_CATALOG"));

struct CountWords;

impl Tool for CountWords {
    fn spec(&self) -> Spec<'_> {
        const PARAMS: &[Param] = &[Param::required("text", Kind::Text, "The text to count")];
        Spec {
            name: "count_words",
            title: "Count words",
            description: "Count the words of a text.",
            params: PARAMS,
            read_only: true,
        }
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        let words = call.text("text").unwrap_or_default().split_whitespace().count();
        Ok(Reply::text(format!("{words} words")))
    }
}

fn main() -> ExitCode {
    skillbake_server::run(&CATALOG, vec![Box::new(CountWords)]).into()
}
