//! The clients that are known: where each keeps its files, and how each treats a server.

mod client;
mod habits;

mod folders;

mod prompts;

pub use client::{Client, HookClient, Scope, spelling};
pub use folders::{
    Error, config_file, hook_file, opencode_plugins, own_folders, readers, skills_folder,
};
pub use habits::{Habits, Prompting};
pub use prompts::PromptClient;
