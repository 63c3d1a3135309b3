//! The grants of a server that is started on a new port in each run. They are of no use later, and
//! a stored one would tie its account to that port.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::sync::{Mutex, OwnedMutexGuard};
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_mcp::oauth::{GrantStore, LockedGrants, StoredGrants};

#[derive(Default)]
pub struct TemporaryGrants(Arc<Mutex<StoredGrants>>);

struct Locked(OwnedMutexGuard<StoredGrants>);

impl GrantStore for TemporaryGrants {
    fn lock(&self) -> BoxFuture<'_, Result<Box<dyn LockedGrants>, CallFailure>> {
        Box::pin(async {
            Ok(Box::new(Locked(self.0.clone().lock_owned().await)) as Box<dyn LockedGrants>)
        })
    }

    fn how_to_consent(&self) -> BoxFuture<'_, Result<String, CallFailure>> {
        let fix = "A consent is for one address, so write a fixed port in place of `{{port}}`. Then start the server, and run `toolvouch login`.";
        Box::pin(async { Ok(fix.to_owned()) })
    }

    fn how_to_unpin(&self) -> String {
        "run it again".to_owned()
    }
}

impl LockedGrants for Locked {
    fn read(&mut self) -> BoxFuture<'_, Result<StoredGrants, CallFailure>> {
        Box::pin(async { Ok(self.0.clone()) })
    }

    fn write<'a>(&'a mut self, stored: &'a StoredGrants) -> BoxFuture<'a, Result<(), CallFailure>> {
        *self.0 = stored.clone();
        Box::pin(async { Ok(()) })
    }
}
