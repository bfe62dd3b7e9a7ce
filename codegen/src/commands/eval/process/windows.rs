//! A process and its descendants, on Windows.
#![expect(unsafe_code, reason = "the standard library has no job objects")]

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::process::{Child, Command};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateJobObjectW(attributes: *const c_void, name: *const u16) -> RawHandle;
    fn SetInformationJobObject(job: RawHandle, class: i32, data: *const c_void, length: u32)
    -> i32;
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
    fn TerminateJobObject(job: RawHandle, status: u32) -> i32;
}

const EXTENDED_LIMITS: i32 = 9;
const KILL_ON_JOB_CLOSE: u32 = 0x2000;

/// `JOBOBJECT_EXTENDED_LIMIT_INFORMATION` on a 64-bit system.
#[derive(Default)]
#[repr(C)]
struct Limits {
    times: [u64; 2],
    flags: u32,
    unused: [u64; 15],
}

/// All of it is killed when this is dropped.
pub struct Family {
    pub first: Child,
    job: OwnedHandle,
}

/// Ctrl-C ends skillbake, which closes the job.
pub fn is_interrupted() -> bool {
    false
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // SAFETY: both pointers may be null, and a handle that is not null is a new one.
        let job = unsafe {
            let job = CreateJobObjectW(std::ptr::null(), std::ptr::null());
            if job.is_null() {
                return Err(io::Error::last_os_error());
            }
            OwnedHandle::from_raw_handle(job)
        };
        let limits = Limits { flags: KILL_ON_JOB_CLOSE, ..Limits::default() };
        let (data, length) = ((&raw const limits).cast(), size_of::<Limits>() as u32);
        // SAFETY: the handle is open, and the data is as long as is said.
        unsafe { SetInformationJobObject(job.as_raw_handle(), EXTENDED_LIMITS, data, length) };
        let first = command.spawn()?;
        // SAFETY: both handles are open. It fails for a process that has ended already.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), first.as_raw_handle()) };
        Ok(Self { first, job })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        let _ = self.first.kill();
        let _ = self.first.wait();
    }
}
