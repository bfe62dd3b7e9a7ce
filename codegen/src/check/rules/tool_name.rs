//! `tool-name`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::check::advice::FreeNames;
use crate::render::tool_list;

pub static RULE: Rule = Rule {
    id: "tool-name",
    summary: "A tool's name is so long that some clients drop it",
    weight: Weight::Warning,
    page: r#"
Clients put the server's name before each tool's, and cut or drop the result past about 64
characters. The two together are safe up to 55. Only a skill that is listed as a tool is checked:
`skill_load` takes any name.

```toml
[server]
name = "acme"

[skill."docs/write-an-architecture-decision-record-from-notes"]
name = "write-adr"
```
"#,
};

const MAX_TOGETHER: usize = 55;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let server = subject.library.setup.config.server_name();
    let mut free_names = FreeNames::of(subject.library);
    for skill in tool_list::listed(subject.library).1 {
        let together = server.len() + skill.name.len();
        if together > MAX_TOGETHER {
            let message = format!(
                "`{}` and the server's name have {together} characters together; some clients drop a tool past {MAX_TOGETHER}",
                skill.name
            );
            let shorter = free_names.near(&skill.name, MAX_TOGETHER - server.len());
            findings
                .add(skill.at_key("name"), message, "shorten the skill's name or the server's")
                .advise("to rename the skill", Advice::Rename(skill.origin.clone(), shorter));
        }
    }
}
