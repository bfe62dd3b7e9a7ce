//! Puts a server together: the library's tools, the policy's, the goals' and a program's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillbake_catalog::{Catalog, ToolsMode};

use crate::audit::Recorder;
use crate::call::tool::Tool;
use crate::call::view::View;
use crate::mcp::route::{NameTaken, Options, Server};
use crate::mcp::tools;
use crate::policy::{Judge, NoRoot};
use crate::{goals, process};

/// What the server options choose.
#[derive(Default)]
pub struct Choices<'c> {
    pub mode: Option<ToolsMode>,
    pub audit: Option<&'c Path>,
    pub state: Option<&'c Path>,
    pub root: Option<&'c Path>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Root(#[from] NoRoot),
    #[error(transparent)]
    State(#[from] goals::TracksNoGoals),
    #[error(transparent)]
    Name(#[from] NameTaken),
}

pub fn server(view: View, choices: &Choices<'_>, own: Vec<Box<dyn Tool>>) -> Result<Server, Error> {
    let recorder = Arc::new(recorder(view.catalog, choices.audit));
    let judge = Judge::lexical(view.catalog, choices.root)?.map(Arc::new);
    let mut tools = Vec::new();
    if let Some(judge) = &judge {
        // `read_audit_log` is one of the policy's tools.
        recorder.keep_recent();
        tools.extend(tools::policy::tools(judge, &recorder));
    }
    tools.extend(goals::tools(view, choices.state, judge)?);
    tools.extend(own);
    Ok(Server::new(view.catalog, Options { mode: choices.mode, recorder, tools })?)
}

/// It writes to the folder that is named, or else to the one that is baked in.
pub fn recorder(catalog: &Catalog, named: Option<&Path>) -> Recorder {
    Recorder::new(named.map(PathBuf::from).or_else(|| baked_audit_folder(catalog)))
}

fn baked_audit_folder(catalog: &Catalog) -> Option<PathBuf> {
    let folder = catalog.str(catalog.root().audit);
    if folder.is_empty() {
        return None;
    }
    match (folder.strip_prefix("~/"), process::home()) {
        (Some(inside), Some(home)) => Some(home.join(inside)),
        _ => Some(folder.into()),
    }
}
