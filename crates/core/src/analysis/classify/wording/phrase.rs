//! A phrase, and whether it matches at a position in a message. No phrase looks further than 63
//! words ahead, which keeps a whole search linear.

use std::sync::Arc;

use super::words::Edges;

/// The most words that `..` skips.
const GAP: usize = 6;

/// A word's number in the table's vocabulary.
pub type WordId = usize;
pub const OTHER: WordId = 0;
pub const NUMBER: WordId = 1;

#[derive(Clone, Copy)]
pub struct Word {
    pub id: WordId,
    pub is_number: bool,
    pub edges: Edges,
}

#[derive(Clone)]
pub enum Phrase {
    Word(WordId),
    AnyWord,
    Gap,
    ClauseStart,
    ClauseEnd,
    NotBefore(Box<Phrase>),
    Sequence(Vec<Phrase>),
    OneOf(Arc<[Phrase]>),
}

/// Bit `n` says that a match has got as far as word `n`.
type Places = u64;

impl Phrase {
    pub fn starts(&self, words: &[Word]) -> bool {
        self.advance(words, 1) != 0
    }

    fn advance(&self, words: &[Word], from: Places) -> Places {
        let word_at =
            |test: &dyn Fn(&Word) -> bool| keep(from, |at| words.get(at).is_some_and(test));
        match self {
            _ if from == 0 => 0,
            Self::Word(NUMBER) => word_at(&|word| word.is_number) << 1,
            Self::Word(id) => {
                keep(from, |at| words.get(at).is_some_and(|word| word.id == *id)) << 1
            }
            Self::AnyWord => word_at(&|_| true) << 1,
            Self::Gap => (0..=GAP).fold(0, |places, skipped| places | from << skipped),
            Self::ClauseStart => word_at(&|word| word.edges.opens),
            Self::ClauseEnd => {
                keep(from, |at| words.get(at.wrapping_sub(1)).is_some_and(|word| word.edges.closes))
            }
            Self::NotBefore(phrase) => keep(from, |at| phrase.advance(words, 1 << at) == 0),
            Self::Sequence(parts) => {
                let step = |places, part: &Self| {
                    Some(part.advance(words, places)).filter(|next| *next != 0)
                };
                parts.iter().try_fold(from, step).unwrap_or(0)
            }
            Self::OneOf(choices) => {
                choices.iter().fold(0, |places, choice| places | choice.advance(words, from))
            }
        }
    }

    /// Adds the words that it can begin with, and says whether it can match with no word at all.
    pub fn first_words(&self, found: &mut Vec<WordId>) -> Result<bool, String> {
        match self {
            Self::Word(id) => {
                found.push(*id);
                Ok(false)
            }
            Self::AnyWord | Self::Gap => Err("a phrase cannot begin with `_` or `..`".to_owned()),
            Self::ClauseStart | Self::ClauseEnd | Self::NotBefore(_) => Ok(true),
            Self::Sequence(parts) => parts
                .iter()
                .try_fold(true, |is_empty, part| Ok(is_empty && part.first_words(found)?)),
            Self::OneOf(choices) => choices
                .iter()
                .try_fold(false, |is_empty, choice| Ok(choice.first_words(found)? || is_empty)),
        }
    }
}

fn keep(places: Places, test: impl Fn(usize) -> bool) -> Places {
    let mut left = places;
    let mut stored = 0;
    while left != 0 {
        let at = left.trailing_zeros() as usize;
        stored |= Places::from(test(at)) << at;
        left &= left - 1;
    }
    stored
}
