//! The secret scanner's table for a library.

use std::borrow::Cow;

use skillbake_secrets::{CustomFormat, TableError};

/// That of a library with no formats of its own.
pub static BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/secrets.table"));

pub type SecretTable = Cow<'static, [u8]>;

pub fn with(own_formats: &[CustomFormat]) -> Result<SecretTable, TableError> {
    if own_formats.is_empty() {
        return Ok(BUILT_IN.into());
    }
    Ok(skillbake_secrets::build_table(own_formats)?.into())
}
