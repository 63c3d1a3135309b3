//! The lint rules, one in each file. To add a rule, write its file and add it to `LINT_ONLY`.
//!
//! The manual gives the source of each rule about a model's API.

mod array_without_items;
mod boolean_schema;
mod contradictory_schema;
mod costly_list;
mod duplicate_name;
mod empty_choice;
mod external_ref;
mod hidden_characters;
mod hidden_instructions;
mod invalid_default;
mod invalid_example;
mod invalid_schema;
mod invalid_uri;
mod misplaced_resource;
mod missing_description;
mod non_text_enum;
mod not_draft_2020;
mod parameter_name;
mod root_combinator;
mod similar_tools;
mod too_many_tools;
mod tool_name;
mod type_list;
mod undefined_required;
mod unportable_pattern;
mod unsupported_ref;

use super::rule::LintRule;

/// The rules that every run applies.
pub(super) const ESSENTIAL: &[LintRule] = &[duplicate_name::RULE, array_without_items::RULE];

/// The rules that only `lint` applies, in the order of their findings.
pub(crate) const LINT_ONLY: &[LintRule] = &[
    invalid_schema::RULE,
    invalid_uri::RULE,
    not_draft_2020::RULE,
    external_ref::RULE,
    tool_name::RULE,
    parameter_name::RULE,
    root_combinator::RULE,
    non_text_enum::RULE,
    undefined_required::RULE,
    type_list::RULE,
    unsupported_ref::RULE,
    boolean_schema::RULE,
    empty_choice::RULE,
    contradictory_schema::RULE,
    unportable_pattern::RULE,
    invalid_default::RULE,
    invalid_example::RULE,
    similar_tools::RULE,
    misplaced_resource::RULE,
    missing_description::RULE,
    hidden_characters::RULE,
    hidden_instructions::RULE,
    too_many_tools::RULE,
    costly_list::RULE,
];
