//! Who is calling, and what their role allows.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;
use toolvouch_core::{json, words};
use toolvouch_store::Sql;

use crate::{Code, Error, Result, Service};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Reporter,
    Assistant,
    Viewer,
    Editor,
    Admin,
    Operator,
    /// Somebody with no token, in a workspace that has opened its health to all.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Public,
}

impl Role {
    pub const NAMES: [&str; 6] = ["reporter", "assistant", "viewer", "editor", "admin", "operator"];
}

pub trait Permission: Send + Sync + 'static {
    const ROLES: &'static [Role];
}

macro_rules! permissions {
    ($($(#[$about:meta])* $name:ident: $($role:ident),*;)*) => {$(
        $(#[$about])*
        pub enum $name {}

        impl Permission for $name {
            const ROLES: &'static [Role] = &[$(Role::$role),*];
        }
    )*};
}

permissions! {
    UseGateway: Assistant, Editor, Admin, Operator;
    /// Register tools, and report their health.
    ReportHealth: Reporter, Editor, Admin, Operator;
    ReadHealth: Public, Viewer, Editor, Admin, Operator;
    /// Read connectors, runs and logs.
    Read: Viewer, Editor, Admin, Operator;
    /// Call tools, execute code, edit connectors and start runs.
    Edit: Editor, Admin, Operator;
    /// Manage the workspace's secrets, test accounts, tokens and settings.
    Manage: Admin, Operator;
    Operate: Operator;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Api,
    Console,
    Mcp,
}

/// A progress message from an operation.
pub enum Notice {
    Console(Value),
    Progress(String),
    /// The workspace's [marks](crate::changes::Marks), as they are now.
    Changed(Value),
    /// A connector asks for input, and its call waits until `ticket` is answered.
    Input {
        ticket: String,
        params: Value,
    },
}

/// The hash of the credential that a caller came with.
#[derive(Clone)]
pub(crate) enum Proof {
    Token(String),
    Cookie(String),
}

/// Somebody whose credential was accepted, in one workspace.
#[derive(Clone)]
pub struct Caller {
    pub(crate) service: Arc<Service>,
    pub(crate) workspace: String,
    /// The same in each of this caller's requests, and in nobody else's.
    pub(crate) id: String,
    /// For the audit log.
    pub(crate) name: String,
    pub(crate) role: Role,
    pub surface: Surface,
    /// None for the server itself, and for the user who runs it.
    pub(crate) proof: Option<Proof>,
    pub(crate) notices: Option<mpsc::Sender<Notice>>,
}

/// A caller whose role has the permission `P`. Only [`Caller::allowed`] makes one.
pub struct Access<P>(Caller, PhantomData<P>);

impl<P> Deref for Access<P> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Caller {
    pub fn role(&self) -> Role {
        self.role
    }

    pub fn workspace(&self) -> &str {
        &self.workspace
    }

    pub fn require(&self, roles: &[Role]) -> Result<()> {
        if roles.contains(&self.role) {
            return Ok(());
        }
        let wanted: Vec<_> =
            roles.iter().filter(|role| **role != Role::Public).map(json::word_for).collect();
        Err(Error::new(
            Code::Forbidden,
            format!("The role `{}` may not do this", json::word_for(self.role)),
        )
        .fix(format!(
            "Use a token with one of the roles {}.",
            words::names(wanted.iter().map(String::as_str))
        )))
    }

    pub fn allowed<P: Permission>(&self) -> Result<Access<P>> {
        self.require(P::ROLES).map(|()| Access(self.clone(), PhantomData))
    }

    /// Notices that the listener is too slow for are dropped: the result repeats all that matters.
    pub fn listen(&mut self) -> mpsc::Receiver<Notice> {
        let (sender, receiver) = mpsc::channel(2_048);
        self.notices = Some(sender);
        receiver
    }

    pub(crate) fn notify(&self, notice: Notice) {
        self.notices
            .iter()
            .zip([notice])
            .for_each(|(listener, notice)| drop(listener.try_send(notice)));
    }

    pub(crate) async fn read(&self) -> Result<Sql> {
        Ok(self.service.store.read().await?)
    }

    /// A transaction in which nobody else changes this workspace's connectors, secrets or settings.
    pub(crate) async fn change(&self) -> Result<Sql> {
        let mut sql = self.service.store.write().await?;
        sql.lock_workspace(&self.workspace).await?;
        Ok(sql)
    }
}
