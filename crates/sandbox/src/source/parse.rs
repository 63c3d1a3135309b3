//! Source comes with no file name, so it is JavaScript if it parses as that, and else TypeScript.

use oxc::allocator::Allocator;
use oxc::ast::ast::{Expression, IdentifierReference, Program};
use oxc::diagnostics::Diagnostics;
use oxc::parser::{ParseOptions, Parser};
use oxc::semantic::{Scoping, SemanticBuilder};
use oxc::span::SourceType;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::Remark;

use super::lines::Lines;
use super::remarks::remark;

pub struct Parsed<'a> {
    pub program: Program<'a>,
    pub scoping: Scoping,
}

pub struct SyntaxError {
    pub offset: u32,
    pub message: String,
}

impl SyntaxError {
    pub fn first_of(diagnostics: &Diagnostics) -> Result<(), Self> {
        let errors = diagnostics.errors().map(|error| {
            // Of two labels, such as a declaration and its repeat, the later is where things went
            // wrong.
            let label = error.labels.iter().max_by_key(|label| (label.primary(), label.offset()));
            Self {
                offset: label.map_or(0, |label| label.offset()),
                message: error.message.to_string(),
            }
        });
        errors.min_by_key(|error| error.offset).map_or(Ok(()), Err)
    }

    pub fn placed_in(&self, code: &str) -> Remark {
        remark(&Lines::new(code), self.offset, GuestError::SYNTAX, &self.message)
    }
}

pub fn parse<'a>(allocator: &'a Allocator, code: &'a str) -> Result<Parsed<'a>, Remark> {
    let javascript = SourceType::unambiguous();
    parse_as(allocator, code, javascript).or_else(|as_javascript| {
        parse_as(allocator, code, javascript.with_typescript(true)).map_err(|as_typescript| {
            // The reading that got further is the one that the author meant.
            let error = if as_typescript.offset > as_javascript.offset {
                as_typescript
            } else {
                as_javascript
            };
            error.placed_in(code)
        })
    })
}

pub fn parse_as<'a>(
    allocator: &'a Allocator,
    code: &'a str,
    language: SourceType,
) -> Result<Parsed<'a>, SyntaxError> {
    // The engine would find a bad regular expression too, but does not say where.
    let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = Parser::new(allocator, code, language).with_options(options).parse();
    SyntaxError::first_of(&parsed.diagnostics)?;
    let analysed = SemanticBuilder::new_compiler()
        .with_enum_eval(language.is_typescript())
        .build(&parsed.program);
    SyntaxError::first_of(&analysed.diagnostics)?;
    let scoping = analysed.semantic.into_scoping();
    Ok(Parsed { program: parsed.program, scoping })
}

impl Parsed<'_> {
    /// Whether the name is looked up among the globals when the code runs. A `declare` defines
    /// nothing.
    pub fn is_global(&self, name: &IdentifierReference) -> bool {
        let Some(reference) = name.reference_id.get().map(|id| self.scoping.get_reference(id))
        else {
            return false;
        };
        reference.is_value()
            && !reference.flags().is_value_as_type()
            && reference
                .symbol_id()
                .is_none_or(|symbol| self.scoping.symbol_flags(symbol).is_ambient())
    }

    pub fn is_one_of_globals(&self, expression: &Expression, names: &[&str]) -> bool {
        expression
            .get_identifier_reference()
            .is_some_and(|name| names.contains(&name.name.as_str()) && self.is_global(name))
    }
}

/// The value of a string, or of a template with nothing put in.
pub fn constant_text<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.get_inner_expression() {
        Expression::StringLiteral(text) => Some(text.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}
