//! The client capabilities that toolvouch does not offer, and how a tool shows that it needs one.

use serde_json::{Value, json};

/// What server-filesystem logs when it has no folder to serve. Its refusals do not mention roots.
const WAITING_FOR_ROOTS: &str = "waiting for client to provide roots";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    Roots,
    Sampling,
}

impl Capability {
    pub const ALL: &[Self] = &[Self::Roots, Self::Sampling];

    pub fn name(self) -> &'static str {
        match self {
            Self::Roots => "roots",
            Self::Sampling => "sampling",
        }
    }

    /// The capability that a server's request with this method uses.
    pub(crate) fn of_method(method: &str) -> Option<Self> {
        match method {
            "roots/list" => Some(Self::Roots),
            "sampling/createMessage" => Some(Self::Sampling),
            _ => None,
        }
    }

    /// Our answer to such a request. Tools often repeat it in their own error.
    pub(crate) fn error_message(self) -> String {
        format!("The client does not support {}", self.name())
    }

    /// The client capability that an error says is missing.
    pub(crate) fn missing_in(error: &str) -> Option<Self> {
        let error = error.to_lowercase();
        Self::ALL.iter().copied().find(|capability| {
            let name = capability.name();
            let phrases = [
                format!("client does not support {name}"),
                format!("client doesn't support {name}"),
                format!("client does not support listing {name}"),
                format!("client does not support mcp {name}"),
                format!("{name} not supported"),
                format!("{name} is not supported by the client"),
                format!("{name} capability"),
            ];
            phrases.iter().any(|phrase| error.contains(phrase))
        })
    }

    pub(crate) fn awaited_in(stderr: &str) -> Option<Self> {
        stderr.contains(WAITING_FOR_ROOTS).then_some(Self::Roots)
    }

    /// Adds it to the capabilities of `initialize`, or of a stateless request.
    pub(crate) fn declare_in(self, params: &mut Value) {
        for pointer in ["/capabilities", "/_meta/io.modelcontextprotocol~1clientCapabilities"] {
            if let Some(declared) = params.pointer_mut(pointer) {
                declared[self.name()] = json!({});
            }
        }
    }
}
