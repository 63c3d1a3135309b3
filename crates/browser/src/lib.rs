//! Headless Chromium: looks for a sign-in form, fills one in, and draws MCP apps. It knows nothing
//! about runs. Text from a page is returned without redaction. Screenshots are masked.

mod app;
mod browser;
mod closed_roots;
mod devtools;
mod error;
mod flags;
mod frames;
mod interception;
mod login;
mod masking;
mod masks;
mod page;
mod process;
mod screenshot;
mod snapshot;
mod widget;

pub use app::events::AppFault;
pub use app::window::{AppLaunch, AppRequest, AppState, AppWindow, StepOutcome};
pub use browser::Browser;
pub use error::{Error, LoginBlocker};
pub use login::Login;
pub use page::Page;
pub use process::find_program;
pub use widget::{Form, FormSearch, FormSearchResult};
