//! On Windows. Each function does what its namesake in `unix` says.

#![expect(unsafe_code, reason = "the standard library has no interface to these")]

mod access;
mod ffi;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::null_mut;

use walkdir::WalkDir;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, GetDiskFreeSpaceExW, GetFileInformationByHandle,
};

pub use access::make_private;
use ffi::{check, wide};

/// What is later made in the folder inherits its privacy.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let Some(outermost) = path.ancestors().take_while(|folder| !folder.is_dir()).last() else {
        return Ok(());
    };
    fs::create_dir_all(outermost)?;
    make_private(outermost)?;
    fs::create_dir_all(&path)
}

pub fn open_or_create_private(path: &Path) -> io::Result<File> {
    let is_new = !path.exists();
    let file = File::options().read(true).append(true).create(true).open(path)?;
    if is_new {
        make_private(path)?;
    }
    Ok(file)
}

/// Its extension does that.
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A folder cannot be flushed here. NTFS keeps a journal of names.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A junction, since a symbolic link needs a privilege.
pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    junction::create(target, link)
}

/// A junction holds an absolute path, so each one inside the folder is made again for the new place.
pub fn rename_folder(from: &Path, to: &Path) -> io::Result<()> {
    let from = dunce::canonicalize(from)?;
    let entries = WalkDir::new(&from).into_iter().collect::<Result<Vec<_>, _>>()?;
    for link in entries.iter().filter(|entry| entry.path_is_symlink()).map(|entry| entry.path()) {
        let Ok(target) = junction::get_target(link) else { continue };
        if let Ok(inside) = dunce::simplified(&target).strip_prefix(&from) {
            fs::remove_dir(link)?;
            junction::create(to.join(inside), link)?;
        }
    }
    fs::rename(from, to)
}

pub fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let position = file.stream_position()?;
    let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(bytes));
    file.seek(SeekFrom::Start(position))?;
    read
}

pub fn file_id(file: &File) -> io::Result<u64> {
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the call writes only to `facts`.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &raw mut facts) })?;
    Ok(u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow))
}

pub fn free_bytes(file: &Path) -> Option<u64> {
    let folder = wide(std::path::absolute(file).ok()?.parent()?);
    let mut free = 0;
    // SAFETY: the path ends with a NUL, and the call writes only to `free`.
    check(unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &raw mut free, null_mut(), null_mut()) })
        .ok()?;
    Some(free)
}
