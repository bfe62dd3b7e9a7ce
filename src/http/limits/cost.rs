//! Which requests are answered in microseconds, whatever the library and the arguments. Only those
//! stay on the listener's threads.

use serde_json::{Map, Value};
use skillbake_catalog::tools;

use crate::call::view::View;

/// To find one page of a file, all of it is read, so a larger file makes the call costly.
const MAX_QUICK_FILE: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// Quick, and writes no audit record: a handshake, a ping or a listing.
    Unrecorded,
    /// Quick to answer, but writing its audit record may block.
    Plain,
    /// May take long, so it runs on a worker.
    Costly,
}

/// A call of a tool is costly until [`of_call`] has seen it.
pub fn of_method(method: &str) -> Cost {
    match method {
        "initialize" | "ping" | "server/discover" | "tools/list" => Cost::Unrecorded,
        "resources/read" | "prompts/get" => Cost::Plain,
        _ => Cost::Costly,
    }
}

/// `arguments` is their JSON, from a [small](super::body::SMALL) body.
pub fn of_call(view: View, tool: &str, arguments: &[u8]) -> Cost {
    if is_quick_call(view, tool, arguments) { Cost::Plain } else { Cost::Costly }
}

fn is_quick_call(view: View, tool: &str, arguments: &[u8]) -> bool {
    if view.find_for_model(tool).is_some() {
        return true;
    }
    let Ok(arguments) = serde_json::from_slice::<Map<String, Value>>(arguments) else {
        return false;
    };
    let text = |key: &str| arguments.get(key).and_then(Value::as_str).unwrap_or_default();
    // A name that is not known is compared with all others.
    let named = view.find_for_model(text("name"));
    if tool == tools::SEARCH.name {
        view.catalog.root().model.is_empty() && !arguments.contains_key("in_files")
    } else if tool == tools::LOAD.name {
        named.is_some()
    } else if tool == tools::READ.name {
        let may_leave_skill = ["..", ":", "$"].iter().any(|sign| text("path").contains(sign));
        let is_small =
            |skill| view.files(skill).all(|file| file.served.len.get() <= MAX_QUICK_FILE);
        !may_leave_skill && named.is_some_and(is_small)
    } else {
        false
    }
}
