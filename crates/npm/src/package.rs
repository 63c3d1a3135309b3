//! The way in: an [`Npm`] loads a [`Package`], which can be described and executed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio::sync::{OnceCell, Semaphore};

use crate::deno::{self, Deno};
use crate::install::{self, Installation};
use crate::{Fault, LoadError, Manifest, Settings, Spec};

/// It starts and reads nothing until a package is loaded. Clones share one limit on running
/// packages.
#[derive(Clone)]
pub struct Npm(pub(crate) Arc<Shared>);

pub struct Shared {
    pub settings: Settings,
    pub running: Semaphore,
    /// Cleared when the system turns out to refuse them.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has them"))]
    pub has_namespaces: AtomicBool,
    deno: OnceCell<Deno>,
}

impl Shared {
    pub async fn deno(&self) -> Result<&Deno, Fault> {
        self.deno.get_or_try_init(|| Box::pin(deno::find(&self.settings))).await
    }
}

/// An installed version. None of its code has run yet.
#[derive(Clone)]
pub struct Package {
    pub(crate) shared: Arc<Shared>,
    pub(crate) deno: Deno,
    pub(crate) installation: Arc<Installation>,
}

impl Npm {
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared {
            running: Semaphore::new(settings.limits.running.clamp(1, Semaphore::MAX_PERMITS)),
            has_namespaces: AtomicBool::new(settings.uses_namespaces),
            deno: OnceCell::new(),
            settings,
        }))
    }

    /// The Deno that would be used, if it needs no download.
    pub async fn installed_deno(&self) -> Result<Option<Deno>, Fault> {
        deno::find_installed(&self.0.settings).await
    }

    /// Installs the package unless the cache has it. Load it again to follow a tag, or a folder's
    /// edits.
    pub async fn load(&self, spec: &Spec) -> Result<Package, LoadError> {
        let settings = &self.0.settings;
        let deno = self.0.deno().await?;
        let installation = Arc::new(Box::pin(install::install(settings, deno, spec)).await?);
        Ok(Package { shared: self.0.clone(), deno: deno.clone(), installation })
    }
}

impl Package {
    pub fn manifest(&self) -> &Manifest {
        &self.installation.manifest
    }
}
