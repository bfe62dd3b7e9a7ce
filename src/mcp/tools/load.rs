//! `skill_load`: any skill's execution prompt, whether or not the skill is listed as a tool.

use skillbake_catalog::schema::Spec;

use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::render::{Invoker, execution_prompt};

pub struct Load;

impl Tool for Load {
    fn spec(&self) -> Spec<'_> {
        skillbake_catalog::tools::LOAD
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        execution_prompt(call, call.named_entry()?, Invoker::Model)
    }
}
