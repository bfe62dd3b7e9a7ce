//! `add`.

use skillbake_text::visible;

use super::address::Address;
use super::change::Change;
use super::error::Error;
use super::library::Sources;
use super::marketplace::Marketplace;
use super::request::Request;
use super::take::take;
use crate::library::name::{self, slug};
use crate::library::upstream::{self, Upstream};

impl Sources {
    /// A plugin that a marketplace lists in another repository becomes a source of its own.
    pub fn add(&self, request: &Request) -> Result<Vec<Change>, Error> {
        let address = Address::typed(&request.source, &self.store.library)?;
        let order = self.all().map(|(_, came)| came.order).max().unwrap_or(0).saturating_add(1);
        let remote = match self.add_from(&address, request, order) {
            Err(Error::Elsewhere(remote)) => remote,
            change => return Ok(vec![change?]),
        };
        let mut rest = request.clone();
        rest.plugins.retain(|plugin| !remote.contains(&slug(plugin)));
        let mut changes = Vec::new();
        if !rest.plugins.is_empty() || !rest.skills.is_empty() || address.skill.is_some() {
            changes.push(self.add_from(&address, &rest, order)?);
        }
        if request.name.is_some() && changes.len() + remote.len() > 1 {
            return Err(Error::OneName);
        }
        let rev = request.onto(&address, Upstream::default()).rev;
        let marketplace = Marketplace::fetch(&address, rev, &self.store.library)?;
        for plugin in remote {
            let name = request.name.clone().unwrap_or(plugin.clone());
            if changes.iter().any(|change| change.name == name) {
                return Err(Error::SourceNameTaken(name));
            }
            let order = order.saturating_add(changes.len() as u64);
            changes.push(self.follow(&marketplace, &plugin, &name, order)?);
        }
        Ok(changes)
    }

    /// A source that is there already gains what is asked for, and stays at its commit.
    fn add_from(&self, address: &Address, request: &Request, order: u64) -> Result<Change, Error> {
        let is_meant = |(name, came): &(&str, &Upstream)| {
            address.is(&came.repository)
                && came.listed.is_none()
                && request.name.as_ref().is_none_or(|asked| asked == name)
        };
        if let Some((name, came)) = self.all().find(is_meant) {
            return self.add_more(name, came, address, request);
        }
        let name = request.name.clone().unwrap_or(address.name());
        self.require_free(&name)?;
        let asked = request.onto(address, Upstream { order, ..Upstream::default() });
        take(self, &name, address, asked.rev.clone().as_deref(), asked)
    }

    fn follow(
        &self,
        marketplace: &Marketplace<'_>,
        plugin: &str,
        name: &str,
        order: u64,
    ) -> Result<Change, Error> {
        let is_meant = |(own, came): &(&str, &Upstream)| *own == name && marketplace.led_to(came);
        let earlier = match self.all().find(is_meant) {
            Some((_, came)) => came.clone(),
            None => {
                self.require_free(name)?;
                Upstream { order, ..Upstream::default() }
            }
        };
        if let Some(listed) = &earlier.listed
            && (marketplace.rev.is_none() || marketplace.rev == listed.rev)
        {
            let address = Address::stored(&earlier.repository, &self.store.library)?;
            return take(self, name, &address, earlier.commit.as_deref(), earlier.clone());
        }
        let (address, asked) = marketplace.locate(plugin, earlier)?;
        take(self, name, &address, asked.rev.clone().as_deref(), asked)
    }

    fn require_free(&self, name: &str) -> Result<(), Error> {
        if !name::is_valid(name) || name == "skills" {
            return Err(Error::BadName(name.into()));
        }
        let is_layer = self.before.setup.layers.iter().any(|layer| layer.qualifier() == name);
        if is_layer || self.store.folder(name).symlink_metadata().is_ok() {
            return Err(Error::SourceNameTaken(name.into()));
        }
        Ok(())
    }

    fn add_more(
        &self,
        name: &str,
        came: &Upstream,
        address: &Address,
        request: &Request,
    ) -> Result<Change, Error> {
        let mut asked = request.onto(address, came.clone());
        // A page names a revision whether or not the user means one.
        if let (true, None, Some(page)) = (address.is_page, &request.rev, &address.rev) {
            if asked.rev != came.rev && !address.are_one_commit(page, came.rev.as_deref())? {
                return Err(Error::OtherRevision { name: name.into(), page: page.clone() });
            }
            asked.rev = came.rev.clone();
        }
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
        let change =
            take(self, name, address, came.commit.as_deref(), asked).map_err(with_commit)?;
        let is_lost = |path: &str| path.ends_with("/SKILL.md") && !change.files.contains_key(path);
        if came.version < upstream::VERSION && came.paths().any(is_lost) {
            return Err(Error::UpdateFirst(name.into()));
        }
        Ok(change)
    }
}
