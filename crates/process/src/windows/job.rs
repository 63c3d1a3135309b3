//! A job object's limits and its processes.

#![expect(unsafe_code, reason = "the system has no other interface to a job")]

use std::any::Any;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};

use process_wrap::tokio::JobObjectHandle;
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_ACTIVE_PROCESS, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY,
    JOB_OBJECT_LIMIT_PROCESS_TIME, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};

const MAX_LISTED_PROCESSES: usize = 1_024;
const MAX_PATH_LENGTH: usize = 32 * 1_024;
const TICKS_PER_SECOND: u64 = 10_000_000;

/// For a process that runs untrusted code.
pub struct JobLimits {
    pub memory_bytes: u64,
    pub cpu_seconds: u64,
    pub processes: u32,
}

pub struct Job(JobObjectHandle);

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for its list.
#[repr(C)]
struct ProcessIds {
    _assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED_PROCESSES],
}

impl Job {
    pub fn of(child: &dyn process_wrap::tokio::ChildWrapper) -> io::Result<Self> {
        let child = (child as &dyn Any).downcast_ref::<process_wrap::tokio::JobObjectChild>();
        Ok(Self(child.ok_or(io::ErrorKind::Unsupported)?.job_handle().clone()))
    }

    pub fn of_blocking(child: &dyn process_wrap::std::ChildWrapper) -> io::Result<Self> {
        let child = (child as &dyn Any).downcast_ref::<process_wrap::std::JobObjectChild>();
        Ok(Self(child.ok_or(io::ErrorKind::Unsupported)?.job_handle().clone()))
    }

    pub fn limit(&self, limits: JobLimits) -> io::Result<()> {
        let mut settings = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
            ProcessMemoryLimit: limits.memory_bytes.try_into().unwrap_or(usize::MAX),
            ..Default::default()
        };
        let basic = &mut settings.BasicLimitInformation;
        let ticks = limits.cpu_seconds.saturating_mul(TICKS_PER_SECOND);
        basic.PerProcessUserTimeLimit = ticks.try_into().unwrap_or(i64::MAX);
        basic.ActiveProcessLimit = limits.processes;
        // A crash must not reach the system's error reporting, since the heap holds secrets.
        basic.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY
            | JOB_OBJECT_LIMIT_PROCESS_TIME
            | JOB_OBJECT_LIMIT_ACTIVE_PROCESS
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
            | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the handle is open, and `settings` has the type and the size that the class wants.
        check(unsafe {
            SetInformationJobObject(
                self.0.as_handle().as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const settings).cast(),
                size_of_val(&settings) as u32,
            )
        })
    }

    pub fn process_ids(&self) -> Vec<u32> {
        let mut list = ProcessIds { _assigned: 0, listed: 0, ids: [0; MAX_LISTED_PROCESSES] };
        // SAFETY: the handle is open, and the call writes no more than the size that it is given.
        // With too many processes it fails, and still fills the list.
        unsafe {
            QueryInformationJobObject(
                self.0.as_handle().as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of_val(&list) as u32,
                std::ptr::null_mut(),
            )
        };
        list.ids.iter().take(list.listed as usize).map(|id| *id as u32).collect()
    }

    pub fn terminate(&self) {
        // It fails only without the right to, and the job is ours.
        let _ = self.0.terminate(1);
    }
}

pub fn program_of(id: u32) -> Option<String> {
    // SAFETY: it takes only numbers, and a handle that it gives is ours to close.
    let process = unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
        (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle))?
    };
    let mut path = vec![0; MAX_PATH_LENGTH];
    let mut length = path.len() as u32;
    // SAFETY: the handle is open, and the call writes no more than `length` characters.
    check(unsafe {
        QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &raw mut length)
    })
    .ok()?;
    Some(String::from_utf16_lossy(&path[..length as usize]))
}

pub fn check(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
