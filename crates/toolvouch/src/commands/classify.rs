//! `toolvouch classify`.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};

use encoding_rs_io::DecodeReaderBytes;
use serde_json::json;
use toolvouch_core::analysis::classify::{self, Failure, Rules};
use toolvouch_core::analysis::health::Health;
use toolvouch_core::limits::{MESSAGE_BYTES, MIB};
use toolvouch_core::model::outcome;

use crate::error::Error;
use crate::{output, variables};

#[derive(clap::Args)]
pub struct Arguments {
    /// The error message [default: each line of standard input]
    #[arg(allow_hyphen_values = true)]
    message: Option<String>,
    /// The arguments of the call that gave the error, as a JSON object
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// The call's arguments are known to work, so they are not the cause
    #[arg(long)]
    known_good: bool,
    /// Print {category, rule, healthStatus}, one line for each message
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: &Arguments) -> Result<u8, Error> {
    let call = Failure {
        given: arguments.args.as_deref().map(variables::json_arguments).transpose()?,
        arguments: if arguments.known_good {
            outcome::Arguments::KnownGood
        } else {
            Default::default()
        },
        ..Failure::default()
    };
    if let Some(message) = &arguments.message {
        return print(message, &call, arguments.json).map(|()| 0);
    }
    if io::stdin().is_terminal() {
        output::note("Type one error message a line, and end with Ctrl-D.\n");
    }
    let is_json = arguments.json;
    // On a thread of its own, so that Ctrl-C is heard while it waits.
    tokio::task::spawn_blocking(move || print_each_line(&call, is_json))
        .await
        .map_err(|error| Error::System(error.into()))?
}

fn print_each_line(call: &Failure, is_json: bool) -> Result<u8, Error> {
    let mut input = BufReader::with_capacity(MIB, DecodeReaderBytes::new(io::stdin()));
    loop {
        let mut line = Vec::new();
        let read = (&mut input).take(MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line);
        let length = read.map_err(|error| {
            Error::usage(
                format!("Standard input cannot be read: {error}"),
                "Pass the message as an argument.",
            )
        })?;
        if length == 0 {
            return Ok(0);
        }
        if line.strip_suffix(b"\n").unwrap_or(&line).len() > MESSAGE_BYTES {
            let message = format!("A line is longer than the limit of {} MiB", MESSAGE_BYTES / MIB);
            return Err(Error::usage(message, "Put each message on a separate line."));
        }
        // A blank line is answered too, so that the output lines up with the input.
        print(&String::from_utf8_lossy(&line), call, is_json)?;
    }
}

/// `call` is what is known beside the message.
fn print(message: &str, call: &Failure, is_json: bool) -> Result<(), Error> {
    let found = classify::failure(
        &Failure { message: message.to_owned(), ..call.clone() },
        &Rules::default(),
    );
    let health = Health::after_first(found.category);
    match is_json {
        true => output::print_json_line(
            &json!({ "category": found.category, "rule": found.rule, "healthStatus": health }),
        ),
        false => output::print(&format!(
            "{:<9}  {:<7}  {}\n",
            found.category.name(),
            health.name(),
            found.rule
        )),
    }
}
