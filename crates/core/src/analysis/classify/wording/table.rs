//! Reads `terms.txt` and `rules.txt`, and finds the first rule that a message fits.

use std::collections::HashMap;

use super::phrase::{NUMBER, OTHER, Phrase, Word, WordId};
use super::words::{self, Edges};
use crate::analysis::classify::category::{Category, Classification};

#[derive(Default)]
pub struct Table {
    vocabulary: HashMap<String, WordId>,
    terms: HashMap<&'static str, Phrase>,
    results: Vec<Classification>,
    /// In the order of the file, each with the index of its rule's result.
    phrases: Vec<(Phrase, usize)>,
    /// For each word, the phrases that can begin with it, in order.
    beginning_with: Vec<Vec<usize>>,
}

impl Table {
    pub fn parse(terms: &'static str, rules: &'static str) -> Result<Self, String> {
        let mut table = Self::default();
        let lines = |text: &'static str| {
            text.lines().filter(|line| !line.is_empty() && !line.starts_with("//"))
        };
        for line in lines(terms) {
            let (name, text) =
                line.split_once(" = ").ok_or_else(|| format!("no ` = ` in: {line}"))?;
            let term = table.whole_phrase(text)?;
            table.terms.insert(name, term);
        }
        for line in lines(rules) {
            match line.strip_prefix('[').and_then(|heading| heading.split_once("] ")) {
                Some((id, kind)) => table.results.push(result(id, kind)?),
                None => {
                    let rule = table
                        .results
                        .len()
                        .checked_sub(1)
                        .ok_or("a phrase stands before any rule")?;
                    let phrase = table.whole_phrase(line)?;
                    table.phrases.push((phrase, rule));
                }
            }
        }
        table.beginning_with = vec![Vec::new(); table.next_id()];
        for (index, (phrase, _)) in table.phrases.iter().enumerate() {
            let mut first = Vec::new();
            if phrase.first_words(&mut first)? {
                return Err("a phrase can match no words at all".to_owned());
            }
            first.sort_unstable();
            first.dedup();
            first.into_iter().for_each(|id| table.beginning_with[id].push(index));
        }
        Ok(table)
    }

    pub fn results(&self) -> impl Iterator<Item = &Classification> {
        self.results.iter()
    }

    pub fn word(&self, text: &str, edges: Edges) -> Word {
        let id = self.vocabulary.get(text).copied().unwrap_or(OTHER);
        Word { id, is_number: text.bytes().all(|byte| byte.is_ascii_digit()), edges }
    }

    pub fn first_match(&self, words: &[Word]) -> Option<&Classification> {
        let mut best = self.phrases.len();
        for (at, word) in words.iter().enumerate() {
            for id in [word.id, if word.is_number { NUMBER } else { OTHER }] {
                let mut earlier =
                    self.beginning_with[id].iter().copied().take_while(|index| *index < best);
                best = earlier
                    .find(|index| self.phrases[*index].0.starts(&words[at..]))
                    .unwrap_or(best);
            }
        }
        self.phrases.get(best).map(|(_, rule)| &self.results[*rule])
    }

    fn next_id(&self) -> WordId {
        NUMBER + 1 + self.vocabulary.len()
    }

    fn whole_phrase(&mut self, line: &str) -> Result<Phrase, String> {
        let mut rest = line;
        match self.choices(&mut rest) {
            Ok(phrase) if rest.is_empty() => Ok(phrase),
            Ok(_) => Err(format!("a stray `)` in: {line}")),
            Err(reason) => Err(format!("{reason} in: {line}")),
        }
    }

    fn choices(&mut self, rest: &mut &str) -> Result<Phrase, String> {
        let mut choices = Vec::new();
        loop {
            let mut parts = Vec::new();
            while let Some(part) = self.part(rest)? {
                parts.push(part);
            }
            choices.push(sequence(parts));
            match rest.strip_prefix('|') {
                Some(after) => *rest = after,
                None => return Ok(Phrase::OneOf(choices.into())),
            }
        }
    }

    fn part(&mut self, rest: &mut &str) -> Result<Option<Phrase>, String> {
        *rest = rest.trim_start();
        let length = match rest.chars().next() {
            None | Some('|' | ')') => return Ok(None),
            Some('(' | '!') => 1,
            Some(_) => rest.find([' ', '|', ')', '?']).unwrap_or(rest.len()).max(1),
        };
        let text;
        (text, *rest) = rest.split_at(length);
        let part = match text {
            "(" => {
                let inner = self.choices(rest)?;
                *rest = rest.strip_prefix(')').ok_or("an open `(`")?;
                inner
            }
            "!" => Phrase::NotBefore(Box::new(self.part(rest)?.ok_or("nothing after `!`")?)),
            "_" => Phrase::AnyWord,
            ".." => Phrase::Gap,
            "^" => Phrase::ClauseStart,
            "$" => Phrase::ClauseEnd,
            "#" => Phrase::Word(NUMBER),
            _ if words::PLACEHOLDERS.contains(&text) => self.learn(text),
            _ if text.starts_with('{') => self.terms.get(text).ok_or("an unknown term")?.clone(),
            _ => {
                if words::is_variable(text) {
                    return Err(format!("`{text}` would match every variable"));
                }
                let mut parts = Vec::new();
                words::read(text, &mut |word, edges| {
                    parts.push(self.learn(word));
                    // One name stays in one clause: `{"name": "Error"}` is no `NameError`.
                    parts.extend(
                        (!edges.closes).then(|| Phrase::NotBefore(Box::new(Phrase::ClauseEnd))),
                    );
                });
                sequence(parts)
            }
        };
        Ok(Some(match rest.strip_prefix('?') {
            Some(after) => {
                *rest = after;
                Phrase::OneOf([part, Phrase::Sequence(Vec::new())].into())
            }
            None => part,
        }))
    }

    fn learn(&mut self, word: &str) -> Phrase {
        let next = self.next_id();
        Phrase::Word(*self.vocabulary.entry(word.to_owned()).or_insert(next))
    }
}

fn sequence(parts: Vec<Phrase>) -> Phrase {
    <[Phrase; 1]>::try_from(parts).map_or_else(Phrase::Sequence, |[only]| only)
}

fn result(id: &str, kind: &str) -> Result<Classification, String> {
    let category = match kind {
        "crash" => return Ok(Classification::crash(id)),
        "broken" => Category::Broken,
        "config" => Category::Config,
        "input" => Category::Input,
        "transient" => Category::Transient,
        _ => return Err(format!("the rule `{id}` has the unknown kind `{kind}`")),
    };
    Ok(Classification::new(category, id))
}
