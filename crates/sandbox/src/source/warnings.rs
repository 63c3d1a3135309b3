//! The warnings that leave a tool valid. None of them repeats a value from the source.

use std::ops::Range;

use oxc::ast::ast::{
    Argument, AssignmentExpression, CallExpression, Expression, IdentifierReference,
    ObjectProperty, ObjectPropertyKind, UnaryExpression, VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::GetSpan;
use toolvouch_core::credentials::{find_keys, is_credential_name, is_secret_setting};
use toolvouch_core::model::validation::{Remark, Validation};

use super::features;
use super::lines::Lines;
use super::parse::{Parsed, constant_text};
use super::remarks::{MAX_REMARKS, add_once, remark};

const USE_CONFIG: &str = "Give keys to the tool as secrets, and read them from `config`";
const KEEP_OUT_OF_LOGS: &str = "Log whether a secret is set, not its value";
const DEFINE_IT: &str =
    "Define each name in the tool's own source: only the sandbox's globals are available";

pub fn add_warnings(
    parsed: &Parsed,
    is_global: &dyn Fn(&str) -> bool,
    validation: &mut Validation,
) {
    let code = parsed.program.source_text;
    let keys = find_keys(code.as_bytes());
    let mut adviser = WarningCollector {
        parsed,
        is_global,
        validation,
        lines: Lines::new(code),
        keys: &keys,
        undefined: Vec::new(),
    };
    for key in &keys {
        adviser.warn(
            key.start as u32,
            Remark::HARD_CODED_KEY,
            "A key is hard-coded in the source",
            USE_CONFIG,
        );
    }
    adviser.visit_program(&parsed.program);
    validation.warnings.sort_by_key(|warning| (warning.line, warning.column));
}

struct WarningCollector<'p, 'a> {
    parsed: &'p Parsed<'a>,
    is_global: &'p dyn Fn(&str) -> bool,
    validation: &'p mut Validation,
    lines: Lines<'a>,
    /// Those that are known by their shape, in order.
    keys: &'p [Range<usize>],
    undefined: Vec<&'a str>,
}

impl WarningCollector<'_, '_> {
    fn is_full(&self) -> bool {
        self.validation.warnings.len() >= self.validation.errors.len() + MAX_REMARKS
    }

    fn warn(&mut self, offset: u32, kind: &str, message: &str, suggestion: &str) {
        if !self.is_full() {
            self.validation.warnings.push(remark(&self.lines, offset, kind, message));
            add_once(&mut self.validation.suggestions, suggestion);
        }
    }

    fn check_named_value(&mut self, name: &str, value: &Expression) {
        let span = value.span();
        let is_known = |key: &Range<usize>| (span.start..span.end).contains(&(key.start as u32));
        if !self.is_full()
            && constant_text(value).is_some_and(looks_like_a_key)
            && is_credential_name(name)
            && !self.keys.iter().any(is_known)
        {
            let message = format!("`{name}` is set to a hard-coded key");
            self.warn(span.start, Remark::HARD_CODED_KEY, &message, USE_CONFIG);
        }
    }

    /// Follows the parts whose value ends up in the log, so `!!key` and `key.length` are fine.
    fn check_logged(&mut self, logged: &Expression) {
        let secret = match logged.get_inner_expression() {
            Expression::Identifier(name) => Some(name.name.as_str())
                .filter(|name| *name == "config" || is_credential_name(name)),
            Expression::TemplateLiteral(template) => {
                return template.expressions.iter().for_each(|part| self.check_logged(part));
            }
            Expression::BinaryExpression(sum) if sum.operator.is_arithmetic() => {
                self.check_logged(&sum.left);
                return self.check_logged(&sum.right);
            }
            Expression::ObjectExpression(object) => {
                return object.properties.iter().for_each(|property| match property {
                    ObjectPropertyKind::ObjectProperty(property) => {
                        self.check_logged(&property.value)
                    }
                    ObjectPropertyKind::SpreadProperty(spread) => {
                        self.check_logged(&spread.argument)
                    }
                });
            }
            Expression::CallExpression(call)
                if call.callee.is_specific_member_access("JSON", "stringify") =>
            {
                return self.check_logged_arguments(call);
            }
            other => other.get_member_expr().and_then(|member| {
                let is_in_config = member.object().is_specific_id("config");
                let is_secret = if is_in_config { is_secret_setting } else { is_credential_name };
                member.static_property_name().filter(|name| is_secret(name))
            }),
        };
        if let Some(name) = secret {
            let message = format!("`{name}` is logged, and may contain a secret");
            self.warn(logged.span().start, Remark::LOGGED_SECRET, &message, KEEP_OUT_OF_LOGS);
        }
    }

    fn check_logged_arguments(&mut self, call: &CallExpression) {
        call.arguments
            .iter()
            .filter_map(Argument::as_expression)
            .for_each(|logged| self.check_logged(logged));
    }
}

/// Leaves out the names of headers and variables, sentences and URLs, which credential names also
/// hold.
fn looks_like_a_key(value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    value.len() >= 8
        && value.contains(|character: char| character.is_ascii_digit())
        && !value.contains(char::is_whitespace)
        && !value.contains("://")
}

impl<'a> Visit<'a> for WarningCollector<'_, 'a> {
    fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
        let name = reference.name.as_str();
        if !self.is_full()
            && self.parsed.is_global(reference)
            && name != "arguments"
            && features::blocked(name).is_none()
            && !self.undefined.contains(&name)
            && !(self.is_global)(name)
        {
            self.undefined.push(name);
            self.warn(
                reference.span.start,
                Remark::UNDEFINED_NAME,
                &format!("`{name}` is not defined"),
                DEFINE_IT,
            );
        }
    }

    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        // `typeof name` is how code asks whether a name is defined.
        if !(unary.operator.is_typeof() && unary.argument.is_identifier_reference()) {
            walk::walk_unary_expression(self, unary);
        }
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (declarator.id.get_identifier_name(), &declarator.init) {
            self.check_named_value(&name, value);
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        if let Some(name) = property.key.static_name() {
            self.check_named_value(&name, &property.value);
        }
        walk::walk_object_property(self, property);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if let Some(name) = assignment.left.get_identifier_name() {
            self.check_named_value(name, &assignment.right);
        }
        walk::walk_assignment_expression(self, assignment);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if call
            .callee
            .get_member_expr()
            .is_some_and(|member| self.parsed.is_one_of_globals(member.object(), &["console"]))
        {
            self.check_logged_arguments(call);
        }
        walk::walk_call_expression(self, call);
    }
}
