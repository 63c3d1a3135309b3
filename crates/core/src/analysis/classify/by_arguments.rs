//! Uses a call's arguments to classify an error whose text is ambiguous.

use super::category::Category::{Broken, Config, Input};
use super::category::{Classification, KNOWN_GOOD_REFUSED};
use super::failure::Failure;
use super::named_arguments::{self, Parts};
use super::schema_paths::{self, KnownParameters};
use super::{missing_dependency, wording};
use crate::model::outcome::Arguments;

/// A schema may need "one of these" and not say so.
const ASKING_RULES: [&str; 2] = ["missing-argument", "unmet-requirement"];

/// `found` is what the words and the other facts say.
pub fn settle(failure: &Failure, found: Classification) -> Classification {
    let message = &failure.message;
    let parts = failure.given.as_ref().map(Parts::of).unwrap_or_default();
    let declared = failure.parameters.iter().flatten().map(String::as_str);
    let names: Vec<_> = parts.names.iter().copied().chain(declared).collect();

    let is_about_an_argument = match found.category {
        Config => {
            found.rule == "missing-variable" && named_arguments::are_its_variables(message, &names)
        }
        Broken => found.is_unknown_tool() && parts.has_text_in(message),
        _ => false,
    };
    let found =
        if is_about_an_argument { Classification::new(Input, "names-an-argument") } else { found };
    if found.category != Input {
        return found;
    }

    let known = KnownParameters {
        names: &names,
        is_complete: failure.parameters.is_some(),
        has_arguments: failure.given.is_some(),
    };
    let asks_for_a_parameter = || {
        ASKING_RULES.contains(&found.rule.as_str())
            && names.iter().any(|name| named_arguments::has_name(message, name))
    };
    let has_lost_a_part = failure.given.as_ref().is_some_and(|given| {
        wording::ends(message).into_iter().any(|end| missing_dependency::is_lost(end, given))
    });
    match failure.arguments {
        _ if has_lost_a_part => Classification::new(Broken, "lost-part"),
        Arguments::Unfit => found,
        _ if found.rule != "arguments-model"
            && schema_paths::are_foreign(message, &known)
            && !parts.has_text_in(message) =>
        {
            Classification::new(Broken, "foreign-path")
        }
        Arguments::NoneNeeded if asks_for_a_parameter() => found,
        Arguments::KnownGood | Arguments::NoneNeeded => {
            Classification::new(Broken, KNOWN_GOOD_REFUSED)
        }
        _ => found,
    }
}
