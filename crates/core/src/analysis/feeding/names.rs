//! What the name of a tool, a parameter or a field says about it.

use heck::ToSnakeCase;

const IDS: &str = "id uuid guid uid identifier key slug number handle sha hash";
const NAMES: &str = "name title";
const PATHS: &str = "path file filename filepath directory dir folder cwd root";
const LISTING_VERBS: &str = "list ls search find browse query all log history recent index tree";
const CREATING_VERBS: &str = "create add new insert make register upload post save store";
const DESTROYING_VERBS: &str =
    "delete remove destroy drop erase purge wipe clear rm rmdir forget truncate kill terminate";
const OTHER_VERBS: &str = "get read fetch show view describe open lookup retrieve inspect check \
    update edit set send modify patch rename move cancel close archive export start run";
const FILLERS: &str = "info detail available my the a";
const PREPOSITIONS: &str = "by to from for in of on with";

pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// In lower case and in the singular.
pub fn words(name: &str) -> Vec<String> {
    let name = name[..name.floor_char_boundary(1_000)].to_snake_case();
    name.split('_').filter(|word| !word.is_empty()).map(singular).collect()
}

fn singular(word: &str) -> String {
    let without = |ending: &str| word.strip_suffix(ending).filter(|stem| stem.len() > 1);
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    match without("ies") {
        Some(stem) => format!("{stem}y"),
        None if word.ends_with("lves") => format!("{}f", &word[..word.len() - 3]),
        None if has_ending(&["ches", "shes", "xes", "sses"]) => word[..word.len() - 2].to_owned(),
        None if has_ending(&["ss", "us", "is"]) => word.to_owned(),
        None => without("s").unwrap_or(word).to_owned(),
    }
}

fn ends_in(list: &str, name: &str) -> bool {
    words(name).last().is_some_and(|last| is_among(list, last))
}

pub fn has_word(list: &str, name: &str) -> bool {
    words(name).iter().any(|word| is_among(list, word))
}

pub fn is_id(name: &str) -> bool {
    ends_in(IDS, name) && !has_word("page line phone", name) && words(name) != ["number"]
}

pub fn is_name(name: &str) -> bool {
    ends_in(NAMES, name) && !is_path(name)
}

pub fn is_path(name: &str) -> bool {
    ends_in(PATHS, name) || words(name).ends_with(&["file".to_owned(), "name".to_owned()])
}

/// Whether a value of this name picks something that exists.
pub fn is_reference(name: &str) -> bool {
    is_id(name) || is_path(name) || ends_in("name", name)
}

/// What a field is about: `note` for `note_id`, `table` for `table`, and nothing for `id`.
pub fn subject(name: &str) -> Vec<String> {
    let mut words = words(name);
    if is_id(name) || is_name(name) {
        words.pop();
    }
    words
}

/// What a tool works on: `issue` and `comment` for `get_issue_comment_by_id`.
pub fn nouns(tool: &str) -> Vec<String> {
    let others = [LISTING_VERBS, CREATING_VERBS, DESTROYING_VERBS, OTHER_VERBS, FILLERS];
    let words = words(tool).into_iter().take_while(|word| !is_among(PREPOSITIONS, word));
    words.filter(|word| !others.iter().any(|list| is_among(list, word))).collect()
}

pub fn lists(tool: &str) -> bool {
    has_word(LISTING_VERBS, tool) || tool.ends_with('s') && !has_word("status", tool)
}

/// `get_or_create` may give something that was there before.
pub fn creates(tool: &str) -> bool {
    let mut verbs = words(tool).into_iter().filter(|word| {
        [LISTING_VERBS, CREATING_VERBS, DESTROYING_VERBS, OTHER_VERBS]
            .iter()
            .any(|list| is_among(list, word))
    });
    verbs.next().is_some_and(|verb| is_among(CREATING_VERBS, &verb)) && !has_word("or", tool)
}

pub fn destroys(tool: &str) -> bool {
    has_word(DESTROYING_VERBS, tool)
}
