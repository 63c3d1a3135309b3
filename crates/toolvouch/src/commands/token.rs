//! `toolvouch token`, through a server or on its database.

use serde_json::{Value, json};
use toolvouch_core::{json, words};
use toolvouch_net::Method;
use toolvouch_service::auth::tokens::{self, NewToken, TokenId};
use toolvouch_service::{Paging, Service};

use crate::cli::{Token, TokenAction};
use crate::error::Error;
use crate::remote::{self, Server};
use crate::{output, server_data};

pub async fn run(arguments: &Token) -> Result<u8, Error> {
    let reply = if arguments.remote.server.is_some() {
        ask_server(arguments).await?
    } else {
        open_database(arguments).await?
    };
    let field = |token: &Value, key: &str| words::escape_controls(&json::to_text(&token[key]));
    match &arguments.action {
        TokenAction::Revoke { .. } => output::note("Revoked.\n"),
        _ if arguments.json => output::print_json(&reply)?,
        TokenAction::Create { .. } => {
            output::print(&(field(&reply, "token") + "\n"))?;
            let [role, workspace, id] = ["role", "workspace", "id"].map(|key| field(&reply, key));
            output::note(&format!(
                "The token has the role `{role}` in `{workspace}`, and the id {id}. It is not shown again.\n"
            ));
        }
        TokenAction::List if json::items(&reply).is_empty() => {
            output::note("There are no tokens. `toolvouch token create --role ROLE` makes one.\n")
        }
        TokenAction::List => {
            for token in json::items(&reply) {
                let [id, role, name] = ["id", "role", "name"].map(|key| field(token, key));
                let state = if token["revokedAt"].is_null() { "active" } else { "revoked" };
                output::print_untrusted(&format!("{id}  {role:<9}  {state:<7}  {name}\n"))?;
            }
        }
    }
    Ok(0)
}

async fn ask_server(arguments: &Token) -> Result<Value, Error> {
    let server = Server::new(&arguments.remote)?;
    match &arguments.action {
        TokenAction::Create { role, name } => {
            server
                .json(
                    Method::POST,
                    server.url(&["tokens"], &[]),
                    Some(&json!({ "role": role, "name": name })),
                )
                .await
        }
        TokenAction::List => server.all("tokens").await.map(Into::into),
        TokenAction::Revoke { id } => {
            server.json(Method::DELETE, server.url(&["tokens", id], &[]), None).await
        }
    }
}

async fn open_database(arguments: &Token) -> Result<Value, Error> {
    let data = server_data::data(&arguments.storage)?;
    // A first token may be made before the first start.
    match (data.require_existing(), &arguments.action) {
        (Err(error), TokenAction::Create { .. }) => output::note(&words::escape_controls(
            &format!("{}, so one is created.\n", error.message),
        )),
        (found, _) => found?,
    }
    let operator = Service::for_tokens(&data).await?.operator("local", "command line");
    let operator = operator.move_to(remote::workspace(&arguments.remote).as_deref()).await?;
    Ok(match &arguments.action {
        TokenAction::Create { role, name } => {
            let role =
                toolvouch_core::json::from_word(role).expect("clap takes only the roles' names");
            json!(
                tokens::create(
                    operator.allowed()?,
                    NewToken { role, name: name.clone(), workspace: None }
                )
                .await?
            )
        }
        TokenAction::Revoke { id } => {
            json!(tokens::revoke(operator.allowed()?, TokenId { id: id.clone() }).await?)
        }
        TokenAction::List => {
            let mut all = Vec::new();
            let mut cursor = None;
            loop {
                let page =
                    tokens::list(operator.allowed()?, Paging { cursor, limit: None }).await?;
                all.extend(page.data);
                cursor = page.next_cursor;
                if cursor.is_none() {
                    break json!(all);
                }
            }
        }
    })
}
