//! `toolvouch explain`.

use toolvouch_core::analysis::all_rules::{self, IDS};
use toolvouch_core::{json, words};
use toolvouch_report::explanation::Explanation;
use toolvouch_report::finding_page;

use crate::error::Error;
use crate::output;

pub fn run(id: Option<&str>) -> Result<u8, Error> {
    let text = match id {
        Some(id) => page(id).ok_or_else(|| unknown(id))?,
        None => index(),
    };
    output::print(&text).map(|()| 0)
}

fn page(id: &str) -> Option<String> {
    let rule = all_rules::find(id)?;
    finding_page::render(id, &json::word_for(rule.severity), rule.fix)
}

fn index() -> String {
    let mut ids = IDS.to_vec();
    ids.sort_unstable();
    let width = ids.iter().map(|id| id.len()).max().unwrap_or_default();
    let line = |id| Some(format!("{id:<width$}  {}\n", Explanation::of(id)?.title()));
    ids.into_iter().filter_map(line).collect()
}

fn unknown(id: &str) -> Error {
    let fix = match words::nearest(id, IDS.iter().copied()) {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => "`toolvouch explain` lists all ids.".to_owned(),
    };
    Error::usage(format!("No finding has the id `{id}`"), fix)
}
