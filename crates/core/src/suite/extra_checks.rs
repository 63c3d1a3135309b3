//! The checks that follow the six steps where they are declared.

use super::channel::{self, Channel};
use super::identity::{self, ExpectedIdentity};
use super::reader::Reader;
use super::widget::{self, SignInForm};
use crate::document::Node;
use crate::document::place::Place;
use crate::model::step::Step;

#[derive(Clone)]
pub struct ExtraCheck {
    pub location: Option<Place>,
    pub check: ExtraCheckKind,
}

#[derive(Clone)]
pub enum ExtraCheckKind {
    Identity(ExpectedIdentity),
    SignInForm(SignInForm),
    Channel(Channel),
}

impl ExtraCheck {
    pub fn step(&self) -> Step {
        match self.check {
            ExtraCheckKind::Identity(_) => Step::IdentitySubject,
            ExtraCheckKind::SignInForm(_) => Step::SignInWidget,
            ExtraCheckKind::Channel(_) => Step::ChannelEcho,
        }
    }
}

/// The keys of `fixtures` that declare one.
pub const KEYS: &[&str] = &["identity", "widgets", "channel"];

pub fn read_all(reader: &mut Reader<'_>, fixtures: &Node) -> Vec<ExtraCheck> {
    let declared = KEYS.iter().filter_map(|key| fixtures.entry(key)).filter_map(|entry| {
        let check = match entry.key.as_str() {
            "identity" => ExtraCheckKind::Identity(identity::read(reader, entry)?),
            "widgets" => ExtraCheckKind::SignInForm(widget::read(reader, entry)?),
            "channel" => ExtraCheckKind::Channel(channel::read(reader, entry)?),
            _ => return None,
        };
        Some(ExtraCheck { location: Some(reader.place(&entry.key_span)), check })
    });
    declared.collect()
}
