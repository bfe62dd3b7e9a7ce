//! A process and its descendants, on Windows.
#![expect(unsafe_code, reason = "the standard library has no job objects")]

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::process::{Child, Command};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateJobObjectW(attributes: *const c_void, name: *const u16) -> RawHandle;
    fn AssignProcessToJobObject(job: RawHandle, process: RawHandle) -> i32;
    fn TerminateJobObject(job: RawHandle, status: u32) -> i32;
}

/// All of it is killed when this is dropped.
pub struct Family {
    pub first: Child,
    job: OwnedHandle,
}

/// Ctrl-C ends every process of the console by itself.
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
