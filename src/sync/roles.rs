//! Who each synced skill is there for: the whole library, or some of its teams and agents.

use std::collections::{BTreeMap, BTreeSet};

use skillbake_catalog::Catalog;
use skillbake_text::visible;

use super::error::Error;
use crate::call::role::Role;
use crate::call::view::View;

/// The role of a `sync` without `--team` or `--agent`. No agent can have this name.
const WHOLE: &str = "*";

/// The names of the skills that were synced for each role.
pub type Roles = BTreeMap<String, BTreeSet<String>>;

pub fn role(view: View) -> String {
    if view.is_whole() { WHOLE.into() } else { view.role().key() }
}

pub fn skills(view: View) -> BTreeSet<&'static str> {
    view.skills().map(|skill| view.name(skill)).collect()
}

/// The roles beside this view's, without the teams and agents that have left the library.
pub fn others(view: View, mut roles: Roles, synced: &BTreeSet<&str>) -> Roles {
    let whole = View::whole(view.catalog);
    // A manifest may name no role. Then a skill that this one cannot see shows that another wrote it.
    if roles.is_empty() {
        let (all, own) = (skills(whole), skills(view));
        if all.difference(&own).any(|skill| synced.contains(skill)) {
            roles.insert(WHOLE.into(), synced.iter().map(|skill| (*skill).into()).collect());
        }
    }
    let exists = |name: &str| name == WHOLE || View::of(view.catalog, &Role::of_key(name)).is_ok();
    roles.retain(|name, _| *name != role(view) && exists(name));
    roles
}

/// The views of the roles that the library still has.
pub fn named(catalog: &'static Catalog, roles: &Roles) -> Vec<View> {
    let view = |key: &String| match key.as_str() {
        WHOLE => Some(View::whole(catalog)),
        key => View::of(catalog, &Role::of_key(key)).ok(),
    };
    roles.keys().filter_map(view).collect()
}

/// The views that a folder was synced for. With no word of any, that is the whole library.
pub fn remembered(
    catalog: &'static Catalog,
    roles: &Roles,
    synced: &BTreeSet<&str>,
) -> Result<Vec<View>, Error> {
    let whole = View::whole(catalog);
    if roles.is_empty() {
        // A manifest may name no role. Then it is an agent's if it has exactly that one's skills.
        let mut agents = whole.agents().map(|agent| View { agent: Some(agent), ..whole });
        let is_part = !synced.is_empty() && skills(whole) != *synced;
        let agent = agents.find(|view| is_part && skills(*view) == *synced);
        return Ok(vec![agent.unwrap_or(whole)]);
    }
    let views = named(catalog, roles);
    if views.is_empty() {
        let gone = Vec::from_iter(roles.keys().map(|key| Role::of_key(key).to_string()));
        return Err(Error::RoleGone(visible(&gone.join(" and "))));
    }
    Ok(views)
}
