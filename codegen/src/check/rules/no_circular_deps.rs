//! `no-circular-deps`

use std::collections::HashSet;

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "no-circular-deps",
    summary: "Skills depend on each other in a circle",
    weight: Weight::Error,
    page: r#"
An agent that follows a circle of dependencies never reaches a place to start. Phases that name a
skill count as dependencies.

```text
deploy/SKILL.md    depends-on: [release]
release/SKILL.md   depends-on: [deploy]
```

Remove one of the dependencies, or move the steps that both need into a third skill.
"#,
};

/// Past this many skills, the middle of a cycle is counted and not spelled out.
const MAX_PATH: usize = 120;
/// After this many cycles, the rest get a shorter path.
const MAX_IN_FULL: usize = 20;
const SHORT_PATH: usize = 6;

#[derive(Clone, Copy)]
enum Visit {
    New,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Depth first, with a stack of its own, since a chain may be 50,000 skills long.
pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let skills = &subject.library.entries;
    let edges = |at: usize| {
        let mut seen = HashSet::new();
        skills[at].references().filter(move |reference| seen.insert(reference.target))
    };
    let mut visits = vec![Visit::New; skills.len()];
    // A skill that closes many cycles is reported once for each file that makes it do so.
    let mut reported = HashSet::new();
    for root in 0..skills.len() {
        if !matches!(visits[root], Visit::New) {
            continue;
        }
        visits[root] = Visit::Open(0);
        let mut path = vec![(root, edges(root))];
        while let Some((at, remaining)) = path.last_mut() {
            let Some(reference) = remaining.next() else {
                visits[*at] = Visit::Done;
                path.pop();
                continue;
            };
            match reference.target.map(|target| (target, visits[target])) {
                Some((target, Visit::New)) => {
                    visits[target] = Visit::Open(path.len());
                    path.push((target, edges(target)));
                }
                Some((target, Visit::Open(depth))) => {
                    if !reported.insert((*at, &reference.place.origin().shown)) {
                        continue;
                    }
                    let name = &skills[target].name;
                    let cycle = &path[depth..];
                    let shown = if reported.len() > MAX_IN_FULL { SHORT_PATH } else { MAX_PATH };
                    let mut names: Vec<_> =
                        cycle.iter().take(shown).map(|(at, _)| skills[*at].name.clone()).collect();
                    if cycle.len() > shown {
                        names.push(format!("({} more)", cycle.len() - shown));
                    }
                    let message =
                        format!("`{name}` depends on itself: {} → {name}", names.join(" → "));
                    let help = "remove one of these dependencies, or move the shared steps into a third skill";
                    findings.add(reference.place.clone(), message, help).label =
                        "this closes the cycle";
                }
                _ => {}
            }
        }
    }
}
