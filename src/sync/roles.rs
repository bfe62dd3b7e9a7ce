//! Who each synced skill is there for: the whole library, or some of its agents.

use std::collections::{BTreeMap, BTreeSet};

use crate::call::view::View;

/// The role of a `sync` without `--agent`. No agent can have this name.
const WHOLE: &str = "*";

/// The names of the skills that were synced for each role.
pub type Roles = BTreeMap<String, BTreeSet<String>>;

pub fn role(view: View) -> &'static str {
    view.agent.map_or(WHOLE, |agent| view.name(agent))
}

pub fn skills(view: View) -> BTreeSet<&'static str> {
    view.skills().map(|skill| view.name(skill)).collect()
}

/// The roles beside this view's, without the agents that have left the library.
pub fn others(view: View, mut roles: Roles, synced: &BTreeSet<&str>) -> Roles {
    let whole = View::whole(view.catalog);
    // A manifest may name no role. Then a skill that this one cannot see shows that another wrote it.
    if roles.is_empty() {
        let (all, own) = (skills(whole), skills(view));
        if all.difference(&own).any(|skill| synced.contains(skill)) {
            roles.insert(WHOLE.into(), synced.iter().map(|skill| (*skill).into()).collect());
        }
    }
    let exists = |name: &str| name == WHOLE || whole.agents().any(|it| whole.name(it) == name);
    roles.retain(|name, _| name != role(view) && exists(name));
    roles
}
