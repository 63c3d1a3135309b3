//! What a worker needs from Windows. Its parent has put it in a job object, which has its limits.

pub mod confinement;
pub mod pipes;

pub fn restrict_system_calls() -> bool {
    false
}
