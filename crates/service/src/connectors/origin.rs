//! Where a connector's version came from.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Api,
    Suite,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Api => "api",
            Self::Suite => "suite",
        }
    }
}
