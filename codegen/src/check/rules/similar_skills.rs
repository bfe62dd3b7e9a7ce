//! `similar-skills`

use std::collections::{BTreeMap, HashSet};

use skillbake_text::counted;

use super::{Advice, Findings, Rule, Subject, Weight};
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
not reported. A large library is not compared pair by pair, so a rare pair may be missed. More than
ten twins are one finding. `skillbake graph --similar` draws these skills with their close neighbours.
"#,
};

/// A larger group of twins is reported once.
const MAX_GROUP: usize = 10;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let skills = subject.library.skills();
    let pairs = similarity::pairs(subject.library, &subject.analysis.neighbours, Degree::Twin);
    let leaders = similarity::leaders(skills.len(), &pairs);
    let mut sizes = vec![0; skills.len()];
    for leader in &leaders {
        sizes[*leader] += 1;
    }
    let mut reported = HashSet::new();
    let mut groups: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (first, second) in pairs {
        let mut pair = [first, second.skill];
        // The finding goes to the skill that is the library's own to edit.
        pair.sort_by_key(|at| std::cmp::Reverse(skills[*at].origin.layer));
        let [other, skill] = pair.map(|at| &skills[at]);
        // `documentation` and `name-collision` have said these already.
        let is_said = skill.description.is_empty() || skill.own_name == other.own_name;
        if !is_said && reported.insert(pair[1]) {
            groups.entry(leaders[first]).or_default().push((skill, other, second.cosine));
        }
    }
    for (leader, mut twins) in groups {
        let mut more = String::new();
        if sizes[leader] > MAX_GROUP {
            twins.sort_by_key(|(skill, ..)| skill.origin.layer);
            twins.truncate(1);
            more = format!(", and so it is with {}", counted(sizes[leader] - 2, "more skill"));
        }
        for (skill, other, cosine) in twins {
            let message = format!(
                "a model could not tell `{}` from `{}`: their names and descriptions are {:.0}% alike{more}",
                skill.name,
                other.name,
                100.0 * cosine
            );
            let help = "say in each description when it is the right one, or merge them";
            findings
                .add(skill.at_key("description"), message, help)
                .advise("to turn this one off", Advice::TurnOff(skill.origin.clone()));
        }
    }
}
