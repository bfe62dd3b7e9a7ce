//! Whether search and the prompt hook gave what a question expects.

use skillbake_catalog::names;

use super::explain::Answer;
use super::questions::{Expected, Question};
use crate::parse::Library;

pub struct Verdict {
    /// The lines that say what is wrong, if anything is.
    pub fault: Option<Vec<String>>,
    /// None if the question cannot be judged.
    pub hook: Option<Hook>,
}

/// What the hook did.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    /// A skill was wanted, and it named a right one.
    Right,
    /// A skill was wanted, and it said nothing. That is no fault: nobody asked it.
    Silent,
    /// A skill was wanted, and it named only others.
    Wrong,
    /// The skill was not wanted, and it left it out.
    Spared,
    /// The skill was not wanted, and it named it.
    Intruded,
}

/// `own` is the skill that holds the question. A skill is found among the first `top` hits.
pub fn judge(
    library: &Library,
    own: usize,
    question: &Question,
    answer: &Answer<'_>,
    top: usize,
) -> Verdict {
    let find = |name: &str| {
        // A clash may have renamed the skill.
        if names::same(name, &library.entries[own].own_name) {
            return Some(own);
        }
        answer.catalog.resolve(name).filter(|entry| *entry < library.skills().len())
    };
    let refuse = |line: String| Verdict { fault: Some(vec![line]), hook: None };
    let acceptable = Vec::from_iter(question.acceptable.iter().filter_map(|name| find(name)));
    let wanted = match &question.expected {
        Expected::NotOwn => None,
        Expected::Own => Some(own),
        Expected::Named(name) if library.withdrawn.named(name).is_some() => {
            return Verdict { fault: None, hook: None };
        }
        Expected::Named(name) => {
            // Unless it is a slip, an unknown name is that of a skill which this library did not take.
            let found = find(name);
            if found.is_none()
                && let Some(known) = library.skill_names().find(|known| names::is_slip(name, known))
            {
                return refuse(format!("there is no skill `{name}`; did you mean `{known}`?"));
            }
            found
        }
    };
    match wanted {
        None if acceptable.contains(&own) => Verdict { fault: None, hook: None },
        None => not_wanted(own, answer),
        Some(wanted) if library.entries[wanted].user_only => {
            let name = &library.entries[wanted].name;
            refuse(format!("only a user may invoke `{name}`, so no search finds it"))
        }
        Some(wanted) => one_wanted(wanted, &acceptable, answer, top),
    }
}

fn one_wanted(wanted: usize, acceptable: &[usize], answer: &Answer<'_>, top: usize) -> Verdict {
    let is_right = |skill: &usize| *skill == wanted || acceptable.contains(skill);
    let hook = if answer.suggested.is_empty() {
        Hook::Silent
    } else if answer.suggested.iter().any(is_right) {
        Hook::Right
    } else {
        Hook::Wrong
    };
    let found = answer.hits.iter().take(top).copied().find(is_right);
    let mut fault = answer.misses(found.unwrap_or(wanted), top);
    if fault.is_none() && hook == Hook::Wrong {
        fault = Some(answer.hook_misses(wanted));
    }
    Verdict { fault, hook: Some(hook) }
}

fn not_wanted(own: usize, answer: &Answer<'_>) -> Verdict {
    let hook = if answer.suggested.contains(&own) { Hook::Intruded } else { Hook::Spared };
    Verdict { fault: answer.wrongly_gives(own), hook: Some(hook) }
}
