use std::io::{self, Write};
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

fn misbehave_at_start(shop: &Shop) -> io::Result<()> {
    for fault in &shop.switches.faults {
        match fault {
            Fault::Banner => println!("Shop server v1.0 is ready!"),
            Fault::BannerWithoutNewline => print!("Loading..."),
            Fault::StartsSlowly => std::thread::sleep(Duration::from_millis(2500)),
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
