//! On Linux and macOS.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

/// With its missing parents. A folder that exists stays as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(PRIVATE_FOLDER).recursive(true).create(path)
}

/// For reading and appending. A file that exists stays as it is.
pub fn open_or_create_private(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).mode(PRIVATE_FILE).open(path)
}

pub fn make_private(file: &Path) -> io::Result<()> {
    // Only the owner may set a mode, even the same one.
    match file.metadata()?.mode() & 0o777 {
        PRIVATE_FILE => Ok(()),
        _ => fs::set_permissions(file, Permissions::from_mode(PRIVATE_FILE)),
    }
}

pub fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o755))
}

/// A file's new name is durable only once its folder is.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// The links that a package manager has made inside it keep working.
pub fn rename_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// It leaves the file's position where it was.
pub fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

/// It tells a file from one that has taken its place.
pub fn file_id(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.ino())
}

/// On the disk that holds `file`. Some network file systems report no size at all.
pub fn free_bytes(file: &Path) -> Option<u64> {
    let space = rustix::fs::statvfs(file).ok().filter(|space| space.f_blocks > 0)?;
    Some(space.f_bavail.saturating_mul(space.f_frsize))
}
