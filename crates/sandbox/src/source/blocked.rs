//! Finds the uses of blocked features. This advises authors: the process is what confines a tool.

use oxc::ast::ast::{
    BinaryExpression, BindingPattern, CallExpression, ExportAllDeclaration, ExportFromDeclaration,
    Expression, IdentifierReference, ImportDeclaration, ImportDeclarationSpecifier,
    ImportExpression, ImportMeta, MemberExpression, TSImportEqualsDeclaration, TSModuleReference,
    VariableDeclarator,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::{Remark, Validation};

use super::features::{self, Feature, IMPORT, REQUIRE};
use super::lines::Lines;
use super::parse::{Parsed, constant_text};
use super::remarks::{MAX_REMARKS, add_once, remark, shorten};

const GLOBAL_OBJECT: [&str; 4] = ["globalThis", "global", "self", "window"];

pub fn add_violations(parsed: &Parsed, validation: &mut Validation) {
    let mut finder = Finder { parsed, uses: Vec::new() };
    finder.visit_program(&parsed.program);
    if finder.uses.is_empty() {
        return;
    }
    let lines = Lines::new(parsed.program.source_text);
    for Use { feature, module, offset } in finder.uses {
        let warning = format!("{} is not allowed", feature.written);
        let suggestion =
            module.as_deref().and_then(features::module_replacement).unwrap_or(feature.suggestion);
        let error = match &module {
            Some(module) => format!("{warning}, so \"{module}\" cannot be loaded. {suggestion}"),
            None => format!("{warning}. {suggestion}"),
        };
        validation.errors.push(remark(&lines, offset, GuestError::SECURITY, &error));
        validation.warnings.push(remark(&lines, offset, Remark::BLOCKED_FEATURE, &warning));
        for name in [Some(feature.name), module.as_deref()].into_iter().flatten() {
            add_once(&mut validation.blocked_features, name);
        }
        add_once(&mut validation.suggestions, suggestion);
    }
}

struct Use {
    feature: Feature,
    module: Option<String>,
    offset: u32,
}

struct Finder<'p, 'a> {
    parsed: &'p Parsed<'a>,
    /// The first use of each feature, and of each module.
    uses: Vec<Use>,
}

impl Finder<'_, '_> {
    fn note(&mut self, name: &str, module: Option<&str>, span: Span) {
        let Some(feature) = features::blocked(name) else { return };
        let module = module.map(|module| shorten(module, 100));
        // A call of `require` is met twice: as a call with its module, then as a name.
        let repeats = |known: &Use| {
            known.feature == feature && (known.module == module || known.offset == span.start)
        };
        if self.uses.len() < MAX_REMARKS && !self.uses.iter().any(repeats) {
            self.uses.push(Use { feature, module, offset: span.start });
        }
    }

    /// The global that this is, written as `name` or as `globalThis.name`.
    fn global_name<'e>(&self, expression: &'e Expression) -> Option<&'e str> {
        match expression.get_inner_expression() {
            Expression::Identifier(name) => self.parsed.is_global(name).then(|| name.name.as_str()),
            other => self.property_of_global_object(other.as_member_expression()?),
        }
    }

    fn property_of_global_object<'e>(&self, member: &'e MemberExpression) -> Option<&'e str> {
        member
            .static_property_name()
            .filter(|_| self.parsed.is_one_of_globals(member.object(), &GLOBAL_OBJECT))
    }
}

impl<'a> Visit<'a> for Finder<'_, 'a> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        if self.parsed.is_global(name) {
            self.note(&name.name, None, name.span);
        }
    }

    fn visit_binary_expression(&mut self, binary: &BinaryExpression<'a>) {
        // `value instanceof Function` makes no code.
        match binary.operator.is_instance_of()
            && self.global_name(&binary.right) == Some("Function")
        {
            true => self.visit_expression(&binary.left),
            false => walk::walk_binary_expression(self, binary),
        }
    }

    fn visit_member_expression(&mut self, member: &MemberExpression<'a>) {
        if let Some(name) = self.property_of_global_object(member) {
            self.note(name, None, member.span());
        }
        walk::walk_member_expression(self, member);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if self.global_name(&call.callee) == Some(REQUIRE) {
            let module =
                call.arguments.first().and_then(|first| constant_text(first.as_expression()?));
            self.note(REQUIRE, module, call.callee.get_inner_expression().span());
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_variable_declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        if let BindingPattern::ObjectPattern(pattern) = &declarator.id
            && declarator
                .init
                .as_ref()
                .is_some_and(|init| self.parsed.is_one_of_globals(init, &GLOBAL_OBJECT))
        {
            for property in &pattern.properties {
                self.note(&property.key.static_name().unwrap_or_default(), None, property.span);
            }
        }
        walk::walk_variable_declarator(self, declarator);
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let is_type = |specifier: &ImportDeclarationSpecifier| matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type());
        let names_only_types = import
            .specifiers
            .as_ref()
            .is_some_and(|all| !all.is_empty() && all.iter().all(is_type));
        if !import.import_kind.is_type() && !names_only_types {
            self.note(IMPORT, Some(&import.source.value), import.span);
        }
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        self.note(IMPORT, constant_text(&import.source), import.span);
        walk::walk_import_expression(self, import);
    }

    fn visit_import_meta(&mut self, meta: &ImportMeta) {
        self.note(IMPORT, None, meta.span);
    }

    fn visit_export_from_declaration(&mut self, export: &ExportFromDeclaration<'a>) {
        if !export.export_kind.is_type() {
            self.note(IMPORT, Some(&export.source.value), export.span);
        }
    }

    fn visit_export_all_declaration(&mut self, export: &ExportAllDeclaration<'a>) {
        if !export.export_kind.is_type() {
            self.note(IMPORT, Some(&export.source.value), export.span);
        }
    }

    fn visit_ts_import_equals_declaration(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        if let TSModuleReference::ExternalModuleReference(module) = &import.module_reference
            && !import.import_kind.is_type()
        {
            self.note(REQUIRE, Some(&module.expression.value), module.span);
        }
    }
}
