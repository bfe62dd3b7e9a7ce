//! Licences by name: SPDX expressions, in any letter case and with names that SPDX does not list.

use std::collections::HashMap;
use std::sync::LazyLock;

use spdx::{Expression, LicenseItem};

/// SPDX's word for a licence that no claim is made about.
pub const NO_ASSERTION: &str = "NOASSERTION";

/// A longer text is no name or expression.
const MAX_LENGTH: usize = 1000;

/// SPDX's identifiers, by the [`key`] of each and of its full name.
static IDENTIFIERS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let all = spdx::identifiers::LICENSES.iter().filter(|licence| !licence.name.ends_with('+'));
    let by_full_name = all.clone().map(|licence| (key(licence.full_name), licence.name));
    by_full_name.chain(all.map(|licence| (key(licence.name), licence.name))).collect()
});

/// An expression whose operands are numbered, since `spdx` takes only names that it lists.
struct Parsed {
    structure: Expression,
    operands: Vec<String>,
}

/// A licence's identifier as SPDX spells it, or else the name as it is.
pub fn spelled(name: &str) -> &str {
    identifier(name).unwrap_or(name)
}

/// Whether it names only licences that SPDX lists.
pub fn is_recognised(expression: &str) -> bool {
    Parsed::of(expression).is_some_and(|it| it.operands.iter().all(|name| family(name).is_some()))
}

/// Whether the listed licences are enough to use what is under `expression`.
pub fn permits(allowed: &[String], expression: &str) -> bool {
    let is_listed = |name: &str| allowed.iter().any(|listed| is_same(listed, name));
    if is_listed(expression) {
        return true;
    }
    let Some(parsed) = Parsed::of(expression) else { return false };
    // The "or" of a sentence offers no choice.
    let is_name = |name: &String| !name.contains(' ') || family(name).is_some() || is_listed(name);
    parsed.operands.iter().all(is_name) && parsed.holds(is_listed)
}

/// Whether `stated` cannot be true of what calls itself `own`. It may pick among `own`'s choices.
pub fn contradicts(stated: &str, own: &str) -> bool {
    if !is_recognised(own) {
        let is_closed =
            |word: &str| ["proprietary", "unlicensed"].contains(&word.to_lowercase().as_str());
        return words(own).next().is_some_and(is_closed) && is_recognised(stated);
    }
    let (Some(stated), Some(own)) = (Parsed::of(stated), Parsed::of(own)) else { return true };
    let adds_one = stated.operands.iter().any(|name| !own.names(name));
    // What `own` demands whichever way one chooses, `stated` must demand too.
    let drops_one = own.operands.iter().any(|name| {
        let is_other = |other: &str| family(other) != family(name);
        stated.holds(is_other) && !own.holds(is_other)
    });
    adds_one || drops_one || !own.holds(|name| stated.names(name))
}

/// The licence of that identifier or full name: `mit`, or `Apache License, Version 2.0`.
pub(super) fn identifier(name: &str) -> Option<&'static str> {
    if name.len() > MAX_LENGTH || name.contains('+') {
        return None;
    }
    let exact = spdx::license_id(name).map(|id| id.name);
    exact.or_else(|| IDENTIFIERS.get(&key(name)).copied()).filter(|id| *id != NO_ASSERTION)
}

impl Parsed {
    fn of(expression: &str) -> Option<Self> {
        if expression.len() > MAX_LENGTH {
            return None;
        }
        if identifier(expression).is_some() {
            let structure = Expression::parse("LicenseRef-0").ok()?;
            return Some(Self { structure, operands: vec![expression.into()] });
        }
        let spaced = expression.replace('(', " ( ").replace(')', " ) ");
        let tokens: Vec<_> = spaced.split_whitespace().collect();
        let is_syntax =
            |token: &str| ["(", ")", "AND", "OR"].iter().any(|it| it.eq_ignore_ascii_case(token));
        let (mut numbered, mut operands) = (Vec::new(), Vec::new());
        for run in tokens.chunk_by(|a, b| !is_syntax(a) && !is_syntax(b)) {
            if is_syntax(run[0]) {
                numbered.push(run[0].to_uppercase());
            } else {
                numbered.push(format!("LicenseRef-{}", operands.len()));
                operands.push(run.join(" "));
            }
        }
        Some(Self { structure: Expression::parse(&numbered.join(" ")).ok()?, operands })
    }

    fn holds(&self, is_accepted: impl Fn(&str) -> bool) -> bool {
        self.structure.evaluate(|required| match &required.license {
            LicenseItem::Other(numbered) => {
                numbered.lic_ref.parse().is_ok_and(|at: usize| is_accepted(&self.operands[at]))
            }
            LicenseItem::Spdx { .. } => false,
        })
    }

    fn names(&self, licence: &str) -> bool {
        self.operands.iter().any(|name| family(name) == family(licence))
    }
}

/// `GPL-3.0` is SPDX's older spelling of `GPL-3.0-only`.
fn is_same(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| spelled(name.trim()).trim_end_matches("-only"));
    a.eq_ignore_ascii_case(b)
}

/// An operand's licence, without what its text does not tell: later versions and exceptions.
fn family(operand: &str) -> Option<&'static str> {
    let end = operand.to_ascii_lowercase().find(" with ").unwrap_or(operand.len());
    let has_exception = |rest: &str| {
        let name = rest.split_whitespace().skip(1).collect::<Vec<_>>().join(" ");
        spdx::identifiers::EXCEPTIONS.iter().any(|it| it.name.eq_ignore_ascii_case(&name))
    };
    let (name, rest) = operand.split_at(end);
    if !rest.is_empty() && !has_exception(rest) {
        return None;
    }
    let id = identifier(name.trim_end_matches('+'))?;
    Some(id.trim_end_matches("-only").trim_end_matches("-or-later"))
}

/// The runs of letters and digits.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words that tell one licence's name from another's.
fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let telling = |word: &&str| !["the", "license", "licence", "version"].contains(word);
    let mut words: Vec<_> = words(&name).filter(telling).collect();
    // As in "MIT License (MIT)".
    words.dedup_by(|a, b| a == b && a.parse::<u8>().is_err());
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_permits_by_name_in_any_spelling() {
        let allowed = ["mit", "Proprietary", "Acme Terms (2026)", "GPL-3.0", "Apache-2.0"];
        let allowed = allowed.map(String::from);
        for (expression, is_permitted) in [
            ("MIT License", true),
            ("PROPRIETARY and MIT", true),
            ("acme terms (2026)", true),
            ("GPL-3.0-only", true),
            ("Apache License, Version 2.0", true),
            ("ISC AND Zlib OR MIT", true),
            ("ISC AND (Zlib OR MIT)", false),
            ("MIT-0", false),
            ("MIT with Commons Clause", false),
            ("Not under ISC or MIT", false),
            ("MIT OR", false),
            ("", false),
        ] {
            assert_eq!(permits(&allowed, expression), is_permitted, "{expression}");
        }
    }

    #[test]
    fn a_statement_may_choose_but_not_contradict() {
        for (stated, own, is_contradiction) in [
            ("mit", "MIT", false),
            ("MIT", "MIT OR Apache-2.0", false),
            ("GPL-3.0-or-later", "GPL-3.0-only", false),
            ("MIT", "Ask the kitchen", false),
            ("LicenseRef-Deal", "Proprietary", false),
            ("MIT", "Proprietary. See the contract", true),
            ("MIT", "GPL-3.0-only", true),
            ("Proprietary", "MIT", true),
            ("MIT", "MIT AND GPL-3.0", true),
            ("MIT OR GPL-3.0", "GPL-3.0", true),
            ("MIT OR GPL-3.0", "MIT AND GPL-3.0", true),
        ] {
            assert_eq!(contradicts(stated, own), is_contradiction, "{stated} for {own}");
        }
    }
}
