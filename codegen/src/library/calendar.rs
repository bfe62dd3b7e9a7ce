//! Today's date, which `SOURCE_DATE_EPOCH` can fix.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

#[derive(Debug, thiserror::Error)]
#[error("SOURCE_DATE_EPOCH is not a number of seconds since 1970; correct it or unset it")]
pub struct BadEpoch;

pub fn today() -> Result<Date, BadEpoch> {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").unwrap_or_default();
    let now = if fixed.is_empty() {
        Timestamp::now()
    } else {
        let seconds = fixed.trim().parse().map_err(|_| BadEpoch)?;
        Timestamp::from_second(seconds).map_err(|_| BadEpoch)?
    };
    Ok(TimeZone::UTC.to_datetime(now).date())
}
