//! Each token's rate of requests, on this node.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::{Code, Error, Result, lock};

/// A caller that has been quiet may send this long a stretch of its rate at once.
const BURST: Duration = Duration::from_secs(5);

pub struct Rates {
    per_second: NonZeroU32,
    /// When each caller's requests so far would be over, had they come evenly.
    paid_until: Mutex<HashMap<String, Instant>>,
}

impl Rates {
    pub fn new(per_second: NonZeroU32) -> Self {
        Self { per_second, paid_until: Mutex::default() }
    }

    pub fn charge(&self, caller: &str) -> Result<()> {
        let now = Instant::now();
        let mut callers = lock(&self.paid_until);
        let paid_until = callers.entry(caller.to_owned()).or_insert(now);
        let next = now.max(*paid_until) + Duration::from_secs(1) / self.per_second.get();
        if next > now + BURST {
            return Err(Error::new(
                Code::RateLimited,
                format!("This token has exceeded its limit of {} requests a second", self.per_second),
            )
            .fix("Wait as long as `Retry-After` says. The operator sets the limit with `--rate-limit`."));
        }
        *paid_until = next;
        Ok(())
    }

    pub fn forget_quiet_callers(&self) {
        lock(&self.paid_until).retain(|_, paid_until| *paid_until > Instant::now());
    }
}
