//! A policy's tier, as the config writes it.

use serde_spanned::Spanned;

use super::Invalid;

pub fn tier(given: &Spanned<serde_json::Value>) -> Result<u8, Invalid> {
    let value = given.get_ref();
    let number =
        value.as_u64().or_else(|| value.as_str()?.trim_start_matches("TIER-").parse().ok());
    let tier = number.filter(|tier| *tier <= 3).map(|tier| tier as u8);
    tier.ok_or_else(|| {
        Invalid::at(
            given,
            format!("there is no tier {value}"),
            "0 blocks, 1 asks, 2 suggests and 3 informs",
        )
    })
}
