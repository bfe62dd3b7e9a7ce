//! The built-in tools that any library may list. The compiler prices a listing by them, and the
//! server validates calls by them.

use crate::schema::{CONTEXT, INSTRUCTION, Kind, OPTIONS, PHASE, Param, Spec};

const NAME: Param = Param::required("name", Kind::Text, "The skill's name");

/// `skill_search`. The compiler adds what the library holds to the description.
pub const SEARCH: Spec<'_> = Spec {
    name: "skill_search",
    title: "Search skills",
    description: "Find the skill for a task: this team's own procedure. Search before you start work \
        on any topic below, then call skill_load on the best hit. With no query, lists the categories.",
    params: &[
        Param::optional("query", Kind::Text, "Keywords, or the task in a sentence"),
        Param::optional("tag", Kind::Text, "Only skills with this tag"),
        Param::optional("category", Kind::Text, "Only skills of this category"),
        Param::optional("limit", Kind::Integer(1, 100), "The most hits to return; 5 by default"),
        Param::optional(
            "in_files",
            Kind::Boolean,
            "Find the query's literal words in the skills' files",
        ),
    ],
    read_only: true,
};

/// `skill_load`
pub const LOAD: Spec<'_> = Spec {
    name: "skill_load",
    title: "Load a skill",
    description: "Load a skill's instructions by its name, to follow them for a task.",
    params: &[NAME, Param { required: false, ..INSTRUCTION }, CONTEXT, OPTIONS, PHASE],
    read_only: true,
};

/// `skill_read`
pub const READ: Spec<'_> = Spec {
    name: "skill_read",
    title: "Read a skill's file",
    description: "Read a file that a skill mentions; its files are here, not on disk. \
        With no path, lists the skill's files, dependencies and dependants.",
    params: &[
        NAME,
        Param::optional("path", Kind::Text, "The path as the skill writes it"),
        Param::optional("page", Kind::Integer(1, u32::MAX), "The page of a long file"),
    ],
    read_only: true,
};

/// The tools that reach the skills in every mode but `single`.
pub const FOR_SKILLS: [Spec<'_>; 3] = [SEARCH, LOAD, READ];

/// The one tool of `single`. The compiler adds what the library holds to the description.
pub const SINGLE: Spec<'_> = Spec {
    name: "mcp",
    title: "Skills",
    description: "This team's own procedures. Before you start work on any topic below, find its skill: \
        action call_tool, name skill_search, arguments {\"query\": \"…\"}. Then call skill_load the same way.",
    params: &[
        Param::required(
            "action",
            Kind::Choice(&[
                "list_servers",
                "list_tools",
                "call_tool",
                "list_resources",
                "read_resource",
                "list_prompts",
                "get_prompt",
            ]),
            "What to do",
        ),
        Param::optional("name", Kind::Text, "The tool or prompt, for call_tool and get_prompt"),
        Param::optional("arguments", Kind::Object, "Its arguments"),
        Param::optional("uri", Kind::Text, "The resource, for read_resource"),
        Param::optional("cursor", Kind::Text, "Where a list goes on"),
    ],
    read_only: true,
};
