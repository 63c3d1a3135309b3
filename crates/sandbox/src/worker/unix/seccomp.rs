//! The system calls that are left to a worker: its pipes, memory, clocks, randomness and exit.

/// From now on every other system call of this thread fails. Gives `false` where that could not be
/// arranged.
pub fn restrict_system_calls() -> bool {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    return apply_filter().is_ok();
    #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
    return false;
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn apply_filter() -> Result<(), seccompiler::Error> {
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    let always = [
        libc::SYS_read,
        libc::SYS_write,
        libc::SYS_ppoll,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll,
        libc::SYS_restart_syscall,
        libc::SYS_brk,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_clock_gettime,
        libc::SYS_gettimeofday,
        libc::SYS_getrandom,
        libc::SYS_exit,
        libc::SYS_exit_group,
    ];
    let protection_argument = 2;
    let is_executable = SeccompCmpOp::MaskedEq(libc::PROT_EXEC as u64);
    let never_executable =
        SeccompCondition::new(protection_argument, SeccompCmpArgLen::Dword, is_executable, 0)?;
    let rules = always
        .into_iter()
        .map(|call| (call, Vec::new()))
        .chain([(libc::SYS_mmap, vec![SeccompRule::new(vec![never_executable])?])])
        .collect();
    // An error, not a kill: C libraries try calls that they can do without, such as opening a time
    // zone file.
    let denied = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    let filter = SeccompFilter::new(
        rules,
        denied,
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
