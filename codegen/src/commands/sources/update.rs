//! `update`.

use super::address::Address;
use super::change::Change;
use super::error::Error;
use super::library::Sources;
use super::take::take;
use crate::library::upstream::Upstream;

impl Sources {
    /// The newest of one source, or of all.
    pub fn update(&self, name: Option<&str>) -> Result<Vec<Change>, Error> {
        let chosen = match name {
            Some(name) => vec![self.find(name)?],
            None => self.all().collect(),
        };
        let newest = |(name, came): (&str, &Upstream)| {
            let address = Address::stored(&came.repository, &self.store.library)?;
            take(self, name, &address, came.rev.as_deref(), came.clone()).map_err(|mut error| {
                if let Error::Missing { name: gone, help, .. } = &mut error {
                    *help = format!("it is gone, so `skillbake remove {gone}` first");
                }
                error
            })
        };
        chosen.into_iter().map(newest).collect()
    }
}
