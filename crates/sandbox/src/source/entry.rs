//! Finds what a tool's source defines as `execute`.

use oxc::ast::ast::{
    Declaration, ExportDefaultDeclarationKind, Expression, ObjectPropertyKind, Statement,
};
use oxc::span::GetSpan;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::Remark;

use super::lines::Lines;
use super::parse::Parsed;
use super::remarks::{remark, unplaced};

const EXECUTE: &str = "execute";

/// The variable that takes a default export with no name of its own.
pub const DEFAULT_EXPORT: &str = "$default";

/// An expression that gives the function, once the top level has run.
pub fn find(parsed: &Parsed) -> Option<String> {
    let body = &parsed.program.body;
    let exported_as = |wanted: &str| {
        body.iter().find_map(|statement| {
            let Statement::ExportNamedDeclaration(export) = statement else { return None };
            let specifier =
                export.specifiers.iter().find(|specifier| specifier.exported.name() == wanted)?;
            Some(specifier.local.name().to_string())
        })
    };
    let declared = || {
        let flags = parsed.scoping.symbol_flags(parsed.scoping.get_root_binding(EXECUTE.into())?);
        (flags.is_value() && !flags.is_ambient()).then(|| EXECUTE.to_owned())
    };
    exported_as(EXECUTE)
        .or_else(declared)
        .or_else(|| exported_as("default"))
        .or_else(|| body.iter().find_map(default_export))
}

fn default_export(statement: &Statement) -> Option<String> {
    let Statement::ExportDefaultDeclaration(export) = statement else { return None };
    if let ExportDefaultDeclarationKind::FunctionDeclaration(function) = &export.declaration {
        return Some(function.id.as_ref().map_or(DEFAULT_EXPORT, |id| id.name.as_str()).to_owned());
    }
    let is_execute = |property: &ObjectPropertyKind| matches!(property, ObjectPropertyKind::ObjectProperty(property) if property.key.is_specific_static_name(EXECUTE));
    match export.declaration.as_expression()?.get_inner_expression() {
        Expression::ObjectExpression(object) if object.properties.iter().any(is_execute) => {
            Some(format!("{DEFAULT_EXPORT}.{EXECUTE}?.bind?.({DEFAULT_EXPORT})"))
        }
        value => may_be_a_function(value).then(|| DEFAULT_EXPORT.to_owned()),
    }
}

pub fn check(parsed: &Parsed) -> Result<(), Remark> {
    let Some(entry) = find(parsed) else {
        let message =
            "The source does not define `async function execute(params, config)` at its top level";
        return Err(unplaced(GuestError::STRUCTURE, message.to_owned()));
    };
    match parsed.program.body.iter().find_map(|statement| constant_value(statement, &entry)) {
        Some(value) if !may_be_a_function(value) => {
            let lines = Lines::new(parsed.program.source_text);
            Err(remark(
                &lines,
                value.span().start,
                GuestError::STRUCTURE,
                "`execute` is not a function",
            ))
        }
        _ => Ok(()),
    }
}

fn constant_value<'s, 'a>(statement: &'s Statement<'a>, name: &str) -> Option<&'s Expression<'a>> {
    let declaration = match statement {
        Statement::ExportDeclaration(export) => &export.declaration,
        other => other.as_declaration()?,
    };
    let Declaration::VariableDeclaration(variables) = declaration else { return None };
    let variable = variables
        .declarations
        .iter()
        .find(|variable| variable.id.get_identifier_name().is_some_and(|id| id == name))?;
    variable.init.as_ref().filter(|_| variables.kind.is_const())
}

fn may_be_a_function(value: &Expression) -> bool {
    let value = value.get_inner_expression();
    !value.is_literal()
        && !matches!(
            value,
            Expression::ObjectExpression(_)
                | Expression::ArrayExpression(_)
                | Expression::TemplateLiteral(_)
        )
}
