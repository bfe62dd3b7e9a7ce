//! `similar-skills`

use std::collections::HashSet;

use super::{Findings, Rule, Subject, Weight};
use crate::analysis::similarity;
use crate::analysis::similarity::Degree;

pub static RULE: Rule = Rule {
    id: "similar-skills",
    summary: "A model could not tell two skills apart",
    weight: Weight::Warning,
    page: r#"
A model chooses a skill by its name and its description. If two say the same, it takes either.
Merge them, turn one off, or say in each description when it is the right one:

```yaml
description: Brews loose green tea. For powdered tea, use matcha.
```

With a [search model](search.md#search-by-meaning), skills are compared by meaning, and otherwise
by their words. Two that are named for different products or formats, such as AWS and Azure, are
not reported. `skillbake graph --similar` draws these skills with their close neighbours.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let skills = subject.library.skills();
    let mut reported = HashSet::new();
    for (first, second) in similarity::pairs(subject.library, subject.neighbours, Degree::Twin) {
        let mut pair = [first, second.skill];
        // The finding goes to the skill that is the library's own to edit.
        pair.sort_by_key(|at| std::cmp::Reverse(skills[*at].origin.layer));
        let [other, skill] = pair.map(|at| &skills[at]);
        // `documentation` and `name-collision` have said these already.
        let is_said = skill.description.is_empty() || skill.own_name == other.own_name;
        if is_said || !reported.insert(pair[1]) {
            continue;
        }
        let message = format!(
            "a model could not tell `{}` from `{}`: their names and descriptions are {:.0}% alike",
            skill.name,
            other.name,
            100.0 * second.cosine
        );
        let help = "say in each description when it is the right one, merge them, or turn one off";
        findings.add(skill.at_key("description"), message, help);
    }
}
