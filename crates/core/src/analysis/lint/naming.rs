//! Which names a model's API accepts.

use crate::words;

pub(super) struct Naming {
    pub api: &'static str,
    /// The characters that are allowed in addition to ASCII letters, digits and `_`.
    pub punctuation: &'static str,
    pub max_length: usize,
    pub starts_with_a_letter: bool,
}

impl Naming {
    fn allows(&self, name: &str) -> bool {
        let is_letter = |character: char| character.is_ascii_alphabetic() || character == '_';
        (1..=self.max_length).contains(&name.len())
            && name
                .chars()
                .all(|one| is_letter(one) || one.is_ascii_digit() || self.punctuation.contains(one))
            && (!self.starts_with_a_letter || name.starts_with(is_letter))
    }
}

/// The APIs that reject the name, such as `the Gemini API`.
pub(super) fn rejecting_apis(namings: &[Naming], name: &str) -> Option<String> {
    let apis: Vec<_> =
        namings.iter().filter(|naming| !naming.allows(name)).map(|naming| naming.api).collect();
    let plural = if apis.len() == 1 { "" } else { "s" };
    (!apis.is_empty()).then(|| format!("the {} API{plural}", words::and(&apis)))
}
