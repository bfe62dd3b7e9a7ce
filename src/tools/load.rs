//! `skill_load`: any skill's execution prompt, whether or not the skill is listed as a tool.

use skillbake_tables::schema::Spec;

use crate::call::{Call, Tool};
use crate::render::{Invoker, execution_prompt};
use crate::reply::{Refusal, Reply};

pub struct Load;

impl Tool for Load {
    fn spec(&self) -> Spec<'_> {
        skillbake_tables::tools::LOAD
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        execution_prompt(call, call.named_entry()?, Invoker::Model)
    }
}
