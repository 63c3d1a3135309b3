//! JSON Schema: validating values, and generating arguments.

pub mod parameters;
pub mod typed_arguments;
pub mod validator;
