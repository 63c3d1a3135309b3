//! `toolvouch backup` and `toolvouch restore`.

use crate::cli::Backup;
use crate::error::Error;
use crate::output;

pub async fn back_up(arguments: &Backup) -> Result<u8, Error> {
    let rows = crate::server_data::data(&arguments.storage)?.back_up(&arguments.file).await?;
    output::print(&format!(
        "Wrote {rows} rows to {}. Its secrets can only be decrypted with the server's key, which is not in the backup: keep `secret.key` or `TOOLVOUCH_SECRET_KEY` too.\n",
        arguments.file.display()
    ))?;
    Ok(0)
}

pub async fn restore(arguments: &Backup) -> Result<u8, Error> {
    let rows = crate::server_data::data(&arguments.storage)?.restore(&arguments.file).await?;
    output::print(&format!(
        "Restored {rows} rows. Start the server with the same key as before.\n"
    ))?;
    Ok(0)
}
