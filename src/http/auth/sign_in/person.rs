//! What a verified token's claims say of a person: their name, their scopes and their teams.

use std::sync::Once;

use serde_json::Value;
use skillbake_catalog::teams::EVERYONE;

use super::refusal::Refusal;
use super::settings::Settings;
use crate::call::view::View;
use crate::process::log::{self, Level};

/// The claims that name a person, the best first.
const NAMES: [&str; 4] = ["email", "preferred_username", "upn", "sub"];

pub fn name(claims: &Value) -> &str {
    // Some issuers let a person type any address, and say so.
    let is_unverified = claims["email_verified"] == false || claims["email_verified"] == "false";
    let mut names = NAMES.iter().filter_map(|claim| claims[claim].as_str());
    let is_doubtful = |name: &str| is_unverified && claims["email"] == name;
    let is_usable = |name: &&str| !name.trim().is_empty() && !is_doubtful(name);
    names.find(is_usable).or(claims["sub"].as_str()).unwrap_or_default()
}

/// Where the audience is a client's id, that client's ID tokens have it too.
pub fn is_id_token(claims: &Value) -> bool {
    claims["token_use"] == "id" || claims["typ"] == "ID" || claims.get("at_hash").is_some()
}

pub fn check_scopes(claims: &Value, settings: &Settings) -> Result<(), Refusal> {
    let listed = strings(&claims["scope"]).chain(strings(&claims["scp"]));
    let held: Vec<_> = listed.flat_map(str::split_whitespace).collect();
    for wanted in &settings.scopes {
        // Entra is asked for `api://ID/NAME`, and grants `NAME`.
        let short = if wanted.contains("://") { wanted.rsplit_once('/') } else { None };
        if !held.iter().any(|scope| scope == wanted || short.is_some_and(|it| it.1 == *scope)) {
            return Err(Refusal::Scope(wanted.clone()));
        }
    }
    Ok(())
}

/// The part of `served` that the person's groups give them.
pub fn view(claims: &Value, settings: &Settings, served: View) -> Result<View, Refusal> {
    let catalog = served.catalog;
    if catalog.teams().is_empty() {
        return Ok(served);
    }
    let name = settings.groups_claim.as_str();
    // A claim's own name may have dots in it, as Auth0's do.
    let claim = claims.get(name).unwrap_or(name.split('.').fold(claims, |outer, key| &outer[key]));
    if claim.is_null() && claims["_claim_names"].get(name).is_some() {
        return Err(Refusal::GroupsElsewhere);
    }
    if claim.is_null() {
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            log::write(Level::Warn, || format!("a token has no claim `{name}`, so it gives no team; if none has, correct --groups-claim"));
        });
    }
    let groups: Vec<_> = strings(claim).collect();
    let mut role = served.role();
    let limit = std::mem::take(&mut role.teams);
    for team in catalog.teams() {
        let name = catalog.str(team.name).to_owned();
        let mut own = catalog.blob.list(team.groups).iter().map(|group| catalog.str(*group));
        if own.any(|group| groups.contains(&group)) && (limit.is_empty() || limit.contains(&name)) {
            role.teams.push(name);
        }
    }
    if role.teams.is_empty() {
        role.teams.push(EVERYONE.into());
    }
    match View::of(catalog, &role) {
        Ok(view) if view.entries().next().is_some() => Ok(view),
        _ => Err(Refusal::NoTeam),
    }
}

/// A claim holds a list, or one string in its place.
fn strings(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
