//! The limits on JavaScript, each of which the operator can set with a variable.

use toolvouch_core::limits::MIB;
use toolvouch_core::suite::parse_duration;

#[derive(Clone)]
pub struct Limits {
    pub sandbox: toolvouch_sandbox::Limits,
    pub requests: usize,
    pub response_bytes: usize,
    pub redirects: usize,
    /// Code is refused where the kernel gives less isolation than Linux can.
    pub requires_full_isolation: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            sandbox: toolvouch_sandbox::Limits::default(),
            requests: 100,
            response_bytes: 16 * MIB,
            redirects: 10,
            requires_full_isolation: false,
        }
    }
}

impl Limits {
    /// The error is the name of a variable that cannot be used, and its fix.
    pub fn from_variables(
        get: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, (&'static str, &'static str)> {
        let mut limits = Self::default();
        let sandbox = &mut limits.sandbox;
        for (name, time) in [
            ("TOOLVOUCH_TOOL_TIME", &mut sandbox.tool_time),
            ("TOOLVOUCH_SCRIPT_TIME", &mut sandbox.script_time),
        ] {
            *time = get(name)
                .map_or(Ok(*time), |text| parse_duration(&text))
                .map_err(|fix| (name, fix))?;
        }
        let amounts = [
            ("TOOLVOUCH_TOOL_MEMORY_MIB", MIB, &mut sandbox.tool_memory_bytes),
            ("TOOLVOUCH_SCRIPT_MEMORY_MIB", MIB, &mut sandbox.script_memory_bytes),
            ("TOOLVOUCH_SOURCE_MIB", MIB, &mut sandbox.source_bytes),
            ("TOOLVOUCH_PARAMS_MIB", MIB, &mut sandbox.params_bytes),
            ("TOOLVOUCH_RESULT_MIB", MIB, &mut sandbox.result_bytes),
            ("TOOLVOUCH_CONSOLE_MIB", MIB, &mut sandbox.console_bytes),
            ("TOOLVOUCH_CONSOLE_ENTRIES", 1, &mut sandbox.console_entries),
            ("TOOLVOUCH_FETCH_REQUESTS", 1, &mut limits.requests),
            ("TOOLVOUCH_FETCH_RESPONSE_MIB", MIB, &mut limits.response_bytes),
            ("TOOLVOUCH_FETCH_REDIRECTS", 1, &mut limits.redirects),
        ];
        for (name, unit, amount) in amounts {
            if let Some(text) = get(name) {
                let number = text
                    .parse::<std::num::NonZeroU16>()
                    .map_err(|_| (name, "Write a whole number from 1 to 65535."))?;
                *amount = usize::from(number.get()).saturating_mul(unit);
            }
        }
        Ok(limits)
    }
}
