//! The Deno release to download, with its checksums.

use std::env::consts::{ARCH, OS};

pub(crate) const VERSION: &str = "2.9.6";

#[rustfmt::skip]
pub(crate) const BUILDS: [(&str, &str, &str, &str); 5] = [
    ("linux", "x86_64", "@deno/linux-x64-glibc",
     "sha512-3md4TKLCuzsLDmfOoC5KN7NAZaxSVkMgm64vg6foD00JBADCpYS2/5QqXfzgnP5ZQz3iLP9vBQJtEgc116OAoQ=="),
    ("linux", "aarch64", "@deno/linux-arm64-glibc",
     "sha512-poqhoH9B3nYloigEMPT5t8HY+wBeiuea1An5Q7fqgJzP0SYmWsoS/oUnWO/pEiA4ofzIBy1Elt/in58xKtxEoQ=="),
    ("macos", "x86_64", "@deno/darwin-x64",
     "sha512-tPi3CWPRdjW1MaWlvWjORE7Ass5SADdWdj1BF1Q1PEdzi+5u/mC5YhmZzniMiPr81PpaFeqjXaLAsfb8lFsZ0Q=="),
    ("macos", "aarch64", "@deno/darwin-arm64",
     "sha512-V8uO1Aolrl/yvdMb5lOtgtigs8YuZBjrOrgviVMiYkQ0swymFfzkae1wZak4Xi24t7vf7d/eiMb/7ryjjVm+tg=="),
    ("windows", "x86_64", "@deno/win32-x64",
     "sha512-qRGnmVz/Ea6UWPht/S3xFRK17UZ/ls38DSVfgGB17fpASLxPkksqzWUI/BzL9YYoOknYzfc94mySGyInZu/JXw=="),
];

#[derive(Clone, Debug)]
pub struct DenoRelease {
    pub package: String,
    pub version: String,
    /// Of the package's archive, as a lockfile writes it.
    pub integrity: String,
}

impl DenoRelease {
    /// The one for this system, if its makers publish one.
    pub fn pinned() -> Option<Self> {
        let (.., package, integrity) =
            BUILDS.into_iter().find(|(os, arch, ..)| (*os, *arch) == (OS, ARCH))?;
        Some(Self {
            package: package.to_owned(),
            version: VERSION.to_owned(),
            integrity: integrity.to_owned(),
        })
    }
}
