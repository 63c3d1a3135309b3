use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

use crate::Fault;
use crate::protocol::{Out, Shop};

pub async fn serve(shop: Arc<Shop>) -> io::Result<()> {
    let has = |fault| shop.switches.has(fault);
    let _deaf_to_sigterm =
        has(Fault::Lingers).then(|| signal(SignalKind::terminate())).transpose()?;
    if let Some(path) = &shop.switches.pids {
        #[expect(
            clippy::disallowed_methods,
            reason = "ending this grandchild is the client's job, and the test"
        )]
        let grandchild = std::process::Command::new("sleep").arg("120").spawn()?;
        let pids = format!("{}\n{}\n", std::process::id(), grandchild.id());
        std::fs::File::options()
            .create(true)
            .append(true)
            .open(path)?
            .write_all(pids.as_bytes())?;
    }
    misbehave_at_start(&shop)?;
    let _lock = has(Fault::SingleClient).then(take_lock).transpose()?;

    let (peer, mut outgoing) = mpsc::channel(4);
    tokio::spawn(async move {
        while let Some(out) = outgoing.recv().await {
            match out {
                Out::Message(line) => writeln!(io::stdout(), "{line}")?,
                Out::Unfinished(part) => write!(io::stdout(), "{part}")?,
            }
        }
        io::Result::Ok(())
    });
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        if has(Fault::Garbage) {
            io::stdout().write_all(b"\xff\xfe\x00\x07 {\"jsonrpc\": nonsense\n")?;
        } else if !has(Fault::Mute) {
            let shop = shop.clone();
            let peer = peer.clone();
            let message = line.parse()?;
            tokio::spawn(async move { shop.receive(message, peer).await });
        }
    }
    if has(Fault::Lingers) {
        tokio::time::sleep(Duration::from_secs(120)).await;
    }
    Ok(())
}

fn take_lock() -> io::Result<std::fs::File> {
    let file = std::fs::File::create("shop.lock")?;
    file.try_lock().map_err(|_| io::Error::other("the database is locked"))?;
    Ok(file)
}

/// It is in a group of its own and has no variables, as a browser that a library starts may be.
#[expect(clippy::disallowed_methods, reason = "ending it is the client's job, and the test")]
fn leave_a_process() -> io::Result<()> {
    let mut command = std::process::Command::new("sleep");
    command.arg("120").env_clear().process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut pids = std::fs::File::options().create(true).append(true).open("pids")?;
    pids.write_all(format!("{}\n{}\n", std::process::id(), command.spawn()?.id()).as_bytes())
}

fn misbehave_at_start(shop: &Shop) -> io::Result<()> {
    for fault in &shop.switches.faults {
        match fault {
            Fault::Banner => println!("Shop server v1.0 is ready!"),
            Fault::BannerWithoutNewline => print!("Loading..."),
            Fault::StartsSlowly => std::thread::sleep(Duration::from_millis(2500)),
            Fault::LeftoverProcess => leave_a_process()?,
            Fault::Flood => loop {
                writeln!(io::stdout(), "y")?;
            },
            Fault::CrashesAtStart => {
                eprintln!(
                    "Traceback (most recent call last):\n\x1b[31mModuleNotFoundError\x1b[0m: No module named 'teapot'"
                );
                std::process::exit(3);
            }
            _ => {}
        }
    }
    Ok(())
}
