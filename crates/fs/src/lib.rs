//! The file operations that differ between systems. A private file or folder can be read by its
//! owner alone.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Unlike the standard one, it gives no `\\?\` path on Windows, which few programs accept.
pub use dunce::canonicalize;

/// An empty file, to be filled and then given its real name.
pub fn private_draft(folder: &Path) -> io::Result<NamedTempFile> {
    let draft = NamedTempFile::new_in(folder)?;
    make_private(draft.path())?;
    Ok(draft)
}
