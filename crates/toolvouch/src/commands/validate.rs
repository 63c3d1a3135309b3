//! `toolvouch validate`.

use serde_json::json;
use toolvouch_report::execution;

use crate::cli::Validate;
use crate::error::Error;
use crate::{output, targets, variables};

pub async fn run(arguments: &Validate) -> Result<u8, Error> {
    let files = arguments
        .files
        .iter()
        .map(|path| targets::read_source(path))
        .collect::<Result<Vec<_>, _>>()?;
    let javascript = variables::javascript()?;
    let mut is_all_valid = true;
    for file in files {
        let validation = javascript.validate(&file.text).await?;
        is_all_valid &= validation.valid;
        if arguments.json {
            let mut reply = json!(validation);
            reply["file"] = file.name.into();
            output::print_json_line(&reply)?;
        } else {
            output::print_untrusted(&execution::validation(&validation, &file.name))?;
        }
    }
    Ok((!is_all_valid).into())
}
