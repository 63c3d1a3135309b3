//! Links to this server.

use crate::Result;

pub(crate) const ADDRESS: &str = "address";

/// A link to `path` on the server, which a worker can make too.
pub(crate) async fn link(sql: &mut toolvouch_store::Sql, path: &str) -> Result<String> {
    Ok(sql.fact(ADDRESS).await?.unwrap_or_default() + path)
}
