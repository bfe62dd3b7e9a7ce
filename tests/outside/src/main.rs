//! Uses every public item of the first release, with its type. Add to it; never change it to fit.
#![allow(unused, clippy::type_complexity, reason = "that it compiles is the test")]

mod compiler;
mod tables;

use serde_json::Value;
use skillbake_server::{Call, Catalog, Kind, Param, Refusal, Reply, Spec, Tool};

include!(env!("SKILLBAKE_CATALOG"));

struct Own;

impl Tool for Own {
    fn spec(&self) -> Spec<'_> {
        const PARAMS: &[Param] =
            &[Param::required("a", Kind::Text, "A"), Param::optional("b", Kind::List, "B")];
        Spec { name: "own", title: "Own", description: "Own.", params: PARAMS, read_only: true }
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        let _: (Option<&Value>, Option<usize>, Option<Vec<&str>>) =
            (call.get("a"), call.integer("a"), call.list("b"));
        let _: Result<String, Refusal> = call.skill_prompt("a");
        let _: [Reply; 3] =
            [Refusal::by_rule("a", "b").into(), Refusal::new("a").clone().into(), Reply::default()];
        Ok(Reply::text(call.text("a").unwrap_or_default()))
    }

    fn does_io(&self) -> bool {
        false
    }

    fn is_local(&self) -> bool {
        false
    }

    fn judges(&self) -> &[&str] {
        &[]
    }
}

fn handler(catalog: &'static Catalog) -> Result<impl rmcp::ServerHandler, String> {
    skillbake_server::handler(catalog)
}

fn main() -> std::process::ExitCode {
    let status: u8 = skillbake_server::run(&CATALOG, vec![Box::new(Own)]);
    status.into()
}
