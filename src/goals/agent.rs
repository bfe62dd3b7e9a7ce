//! The agent whose goals are kept, as each goal tool is given it.

use std::sync::Arc;

use serde_json::Value;
use skillbake_catalog::goals::Settings;

use super::state::State;
use super::store::Store;
use crate::call::reply::Refusal;
use crate::call::tool::Call;
use crate::policy::Judge;

/// What a tool has to go by, beside the call and the state.
pub struct Agent {
    pub name: &'static str,
    pub settings: Settings,
    pub judge: Option<Arc<Judge>>,
    pub store: Store,
}

pub type Answer = fn(&Agent, &mut State, &Call<'_>) -> Result<Value, Refusal>;
