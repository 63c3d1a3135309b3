//! Who is calling, and what they may do.

pub mod access;
pub mod sign_in;
pub mod tokens;
