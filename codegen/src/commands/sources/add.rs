//! `add`.

use skillbake_text::visible;

use super::address::Address;
use super::change::Change;
use super::choose;
use super::error::Error;
use super::library::Sources;
use super::request::Request;
use super::take::take;
use crate::library::upstream::Upstream;

impl Sources {
    /// A source that is there already gains what is asked for, and stays at its commit.
    pub fn add(&self, request: &Request) -> Result<Change, Error> {
        let address = Address::typed(&request.source, &self.store.library)?;
        let is_meant = |name: &str| request.name.as_ref().is_none_or(|asked| asked == name);
        let known = self.all().find(|(name, came)| address.is(&came.repository) && is_meant(name));
        if let Some((name, came)) = known {
            return self.add_more(name, came, &address, request);
        }
        let name = request.name.clone().unwrap_or(address.name());
        if !crate::library::name::is_valid(&name) || name == "skills" {
            return Err(Error::BadName(name));
        }
        let is_layer = self.before.setup.layers.iter().any(|layer| layer.qualifier() == name);
        if is_layer || self.store.folder(&name).symlink_metadata().is_ok() {
            return Err(Error::SourceNameTaken(name));
        }
        let order = self.all().map(|(_, came)| came.order).max().unwrap_or(0).saturating_add(1);
        let asked = request.onto(&address, Upstream { order, ..Upstream::default() });
        take(self, &name, &address, asked.rev.clone().as_deref(), asked)
    }

    fn add_more(
        &self,
        name: &str,
        came: &Upstream,
        address: &Address,
        request: &Request,
    ) -> Result<Change, Error> {
        let asked = request.onto(address, came.clone());
        if asked.rev != came.rev {
            return take(self, name, address, asked.rev.clone().as_deref(), asked);
        }
        let with_commit = |mut error| {
            if let (Error::Missing { help, .. }, Some(commit)) = (&mut error, &came.commit) {
                let commit = visible(&format!("{commit:.12}"));
                *help += &format!(
                    "\nThe source stays at {commit}. If it is newer, run `skillbake update {name}` first"
                );
            }
            error
        };
        // Nothing is picked out of a source that is taken whole, so a wrong name would pass.
        if came.is_whole() {
            let named = request.onto(address, Upstream::default());
            choose::entries(&choose::read(&self.store.folder(name))?, &named)
                .map_err(with_commit)?;
        }
        take(self, name, address, came.commit.as_deref(), asked).map_err(with_commit)
    }
}
