//! Linux's confinement: namespaces, Landlock and resource limits, all entered between `fork` and
//! `exec`.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use landlock::{
    ABI, Access, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use rustix::process::{
    Resource, Rlimit, Signal, getpid, getppid, getrlimit, set_parent_process_death_signal,
    setrlimit,
};
use toolvouch_core::limits::MIB;
use toolvouch_process::{self as process, Command};

use super::plan::{Launched, Plan, ProxyAddress};
use crate::Isolation;

/// Any port is free in a new namespace. Nothing that a package would want to reach uses this one.
const GUARD_PORT: u16 = 8;
/// For each of Deno's own caches, the only files that the process can write.
const FILE_BYTES: u64 = 512 * MIB as u64;

pub fn launch(plan: &Plan<'_>) -> io::Result<Launched> {
    let has_namespaces = &plan.shared.has_namespaces;
    if has_namespaces.load(Ordering::Relaxed) {
        match in_namespaces(plan)? {
            Some(launched) => return Ok(launched),
            None => has_namespaces.store(false, Ordering::Relaxed),
        }
    }
    plan.on_shared_network(|command, port| confine(command, plan, Some(port)))
}

/// `None` if the system allows no namespaces, or no network in them.
#[expect(
    unsafe_code,
    reason = "only the child can enter namespaces, and only before it has threads"
)]
fn in_namespaces(plan: &Plan<'_>) -> io::Result<Option<Launched>> {
    let proxy = ProxyAddress { port: GUARD_PORT, token: None };
    let mut command = plan.command(&proxy);
    let (ours, theirs) = UnixDatagram::pair()?;
    // SAFETY: the closure makes system calls only. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(move || listen_in_new_namespaces(&theirs)) };
    let isolation = Isolation { namespaces: true, landlock: confine(&mut command, plan, None)? };
    match (process::spawn(command), receive_listener(&ours)) {
        (Ok(child), Some(listener)) => Ok(Some(Launched { child, listener, proxy, isolation })),
        (Ok(_), None) => Err(io::Error::other("its listener did not arrive")),
        (Err(error), None) if is_refusal(&error) => Ok(None),
        (Err(error), _) => Err(error),
    }
}

/// What [`launch`] would get. It tries the namespaces on `program`, which is ended at once.
#[expect(unsafe_code, reason = "only a child can enter namespaces")]
pub fn available_isolation(program: &Path) -> io::Result<Isolation> {
    let mut command = process::command(program);
    let (ours, theirs) = UnixDatagram::pair()?;
    // SAFETY: the closure makes system calls only. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(move || listen_in_new_namespaces(&theirs)) };
    let namespaces = process::spawn(command).is_ok() && receive_listener(&ours).is_some();
    let rules = Ruleset::default().handle_access(AccessFs::from_all(ABI::V6));
    let rules: Option<OwnedFd> = rules.and_then(Ruleset::create).map_err(io::Error::other)?.into();
    Ok(Isolation { namespaces, landlock: rules.is_some() })
}

/// A temporary shortage of memory or descriptors must not weaken the isolation of every later run.
fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(
            libc::EPERM | libc::EACCES | libc::EINVAL | libc::ENOSYS | libc::ENOSPC | libc::EUSERS
        )
    )
}

/// No user is mapped, so the process loses at `exec` the capabilities that it has here.
#[expect(unsafe_code, reason = "there are no safe wrappers for these calls")]
fn listen_in_new_namespaces(parent: &UnixDatagram) -> io::Result<()> {
    // SAFETY: it takes only flags, and these share out no descriptor table.
    check(
        unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET | libc::CLONE_NEWIPC) }
            .into(),
    )?;
    let listener =
        net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    // SAFETY: all zeros is a valid `ifreq`.
    let mut loopback: libc::ifreq = unsafe { std::mem::zeroed() };
    loopback.ifr_name[0] = b'l' as _;
    loopback.ifr_name[1] = b'o' as _;
    loopback.ifr_ifru.ifru_flags = libc::IFF_UP as _;
    // SAFETY: this request reads one `ifreq`.
    check(
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const loopback) }
            .into(),
    )?;
    net::bind(&listener, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, GUARD_PORT))?;
    net::listen(&listener, 128)?;

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let descriptors = [listener.as_fd()];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(parent, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

/// `spawn` returns after `exec`, so whatever was sent is there.
fn receive_listener(child: &UnixDatagram) -> Option<TcpListener> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    net::recvmsg(child, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
    control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => {
            descriptors.next().map(TcpListener::from)
        }
        _ => None,
    })
}

/// Says whether the kernel has Landlock. `only_port` is for a process that shares our network.
#[expect(unsafe_code, reason = "these must hold for the child alone, from its first instruction")]
fn confine(command: &mut Command, plan: &Plan<'_>, only_port: Option<u16>) -> io::Result<bool> {
    let ruleset = ruleset(plan, only_port).map_err(io::Error::other)?;
    let has_landlock = ruleset.is_some();
    let parent = getpid();
    let limits = [
        (Resource::Core, 0),
        (Resource::Fsize, FILE_BYTES),
        (Resource::Data, plan.memory_bytes()),
        (Resource::Cpu, plan.cpu_seconds()),
    ];
    let restrict = move || {
        for (resource, wanted) in limits {
            let limit =
                Some(getrlimit(resource).maximum.map_or(wanted, |maximum| maximum.min(wanted)));
            setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
        }
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() != Some(parent) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // SAFETY: these take only numbers, and close no descriptor before `exec`.
        unsafe {
            // An older kernel lacks it, and Deno gives a package no way to use a bare descriptor.
            libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
            check(
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize).into(),
            )?;
            ruleset.iter().try_for_each(|rules| {
                check(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0_u32))
            })
        }
    };
    // SAFETY: the closure makes system calls only. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(has_landlock)
}

fn ruleset(plan: &Plan<'_>, only_port: Option<u16>) -> Result<Option<OwnedFd>, RulesetError> {
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?;
    if only_port.is_some() {
        ruleset = ruleset.handle_access(AccessNet::from_all(ABI::V6))?;
    }
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    let run = AccessFs::ReadFile | AccessFs::Execute;
    // Deno's caches are flat files, and its permissions keep the package's own code from them.
    let keep =
        read | AccessFs::WriteFile | AccessFs::MakeReg | AccessFs::RemoveFile | AccessFs::Truncate;
    let files =
        ["/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/sys/devices/system/cpu/online"]
            .map(Path::new);
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(plan.readable(), read))?
        .add_rules(path_beneath_rules([&plan.state], keep))?
        .add_rules(path_beneath_rules(files.into_iter().chain(plan.roots()), AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(libraries().chain([plan.deno.program.clone()]), run))?
        .add_rules(
            only_port.map(|port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::ConnectTcp))),
        )?;
    Ok(ruleset.into())
}

/// Where the loader and the C library are.
fn libraries() -> impl Iterator<Item = PathBuf> {
    let own = ["/lib", "/usr/lib"]
        .map(|folder| PathBuf::from(format!("{folder}/{}-linux-gnu", std::env::consts::ARCH)));
    let shared = if own[0].exists() {
        &["/lib64"][..]
    } else {
        &["/lib64", "/lib", "/usr/lib64", "/usr/lib", "/nix/store"]
    };
    own.into_iter().chain(shared.iter().map(PathBuf::from))
}

fn check(returned: libc::c_long) -> io::Result<()> {
    if returned < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
