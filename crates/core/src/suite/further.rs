//! The checks that follow the six steps where they are declared.

use super::reader::Reader;
use super::{Channel, ExpectedIdentity, SignInForm, channel, identity, widget};
use crate::document::Node;
use crate::run::Place;
use crate::verdict::Step;

#[derive(Clone)]
pub struct Further {
    pub location: Option<Place>,
    pub check: FurtherCheck,
}

#[derive(Clone)]
pub enum FurtherCheck {
    Identity(ExpectedIdentity),
    SignInForm(SignInForm),
    Channel(Channel),
}

impl Further {
    pub fn step(&self) -> Step {
        match self.check {
            FurtherCheck::Identity(_) => Step::IdentitySubject,
            FurtherCheck::SignInForm(_) => Step::SignInWidget,
            FurtherCheck::Channel(_) => Step::ChannelEcho,
        }
    }
}

/// The keys of `fixtures` that declare one.
pub const KEYS: &[&str] = &["identity", "widgets", "channel"];

pub fn read_all(reader: &mut Reader<'_>, fixtures: &Node) -> Vec<Further> {
    let declared = KEYS.iter().filter_map(|key| fixtures.entry(key)).filter_map(|entry| {
        let check = match entry.key.as_str() {
            "identity" => FurtherCheck::Identity(identity::read(reader, entry)?),
            "widgets" => FurtherCheck::SignInForm(widget::read(reader, entry)?),
            "channel" => FurtherCheck::Channel(channel::read(reader, entry)?),
            _ => return None,
        };
        Some(Further { location: Some(reader.place(&entry.key_span)), check })
    });
    declared.collect()
}
