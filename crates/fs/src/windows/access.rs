//! Replaces an access list with one that names only this user.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Security::{
    ACL, ACL_REVISION, AddAccessAllowedAceEx, DACL_SECURITY_INFORMATION, GetTokenInformation,
    InitializeAcl, InitializeSecurityDescriptor, PROTECTED_DACL_SECURITY_INFORMATION,
    SE_DACL_PROTECTED, SECURITY_DESCRIPTOR, SUB_CONTAINERS_AND_OBJECTS_INHERIT, SetFileSecurityW,
    SetSecurityDescriptorControl, SetSecurityDescriptorDacl, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::FILE_ALL_ACCESS;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::ffi::{check, wide};

/// Aligned for a pointer, and larger than a user's id or a list with one entry can be.
type Buffer = [usize; 32];
const BUFFER_BYTES: u32 = size_of::<Buffer>() as u32;
const DESCRIPTOR_REVISION: u32 = 1;

/// What a folder has already stays as it is.
pub fn make_private(path: &Path) -> io::Result<()> {
    let inheritance = if path.is_dir() { SUB_CONTAINERS_AND_OBJECTS_INHERIT } else { 0 };
    // The long form, since this call refuses other paths of more than 260 characters.
    let path = wide(&path.canonicalize()?);
    let mut user = Buffer::default();
    let mut list = Buffer::default();
    let list = list.as_mut_ptr().cast::<ACL>();
    let mut descriptor = SECURITY_DESCRIPTOR::default();
    let descriptor = (&raw mut descriptor).cast();
    // SAFETY: each call writes no more than the size that it is given. The user's id points into
    // `user`, which outlives its use, and the path ends with a NUL.
    unsafe {
        let mut token = null_mut();
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &raw mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let mut length = 0;
        let user = user.as_mut_ptr().cast::<TOKEN_USER>();
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            user.cast(),
            BUFFER_BYTES,
            &raw mut length,
        ))?;
        let id = (*user).User.Sid;
        check(InitializeAcl(list, BUFFER_BYTES, ACL_REVISION))?;
        check(AddAccessAllowedAceEx(list, ACL_REVISION, inheritance, FILE_ALL_ACCESS, id))?;
        check(InitializeSecurityDescriptor(descriptor, DESCRIPTOR_REVISION))?;
        check(SetSecurityDescriptorDacl(descriptor, true.into(), list, false.into()))?;
        // A protected list takes no entries from the folder above.
        check(SetSecurityDescriptorControl(descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED))?;
        let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
        check(SetFileSecurityW(path.as_ptr(), parts, descriptor))
    }
}
