//! Makes JavaScript the body of one async function. Its top level can then await, and its names
//! cannot shadow the globals that our own bundles use. Every line keeps its number.

use oxc::ast::ast::{ExportDefaultDeclaration, ExportDefaultDeclarationKind, Program, Statement};
use oxc::span::GetSpan;

use super::entry::DEFAULT_EXPORT;
use super::parse::SyntaxError;

/// A run of the function's text that was copied from the JavaScript.
pub struct Copied {
    pub in_function: usize,
    pub in_javascript: usize,
    pub length: usize,
}

/// The function returns `entry`.
pub fn wrap(program: &Program, entry: &str) -> Result<(String, Vec<Copied>), SyntaxError> {
    let is_module = program.body.iter().any(Statement::is_module_declaration);
    let function = String::from(if is_module { "(async()=>{'use strict';" } else { "(async()=>{" });
    let mut writer =
        Writer { javascript: program.source_text, read: 0, function, copies: Vec::new() };
    if let Some(hashbang) = &program.hashbang {
        writer.replace(hashbang.span.start, hashbang.span.end, "");
    }
    for statement in &program.body {
        let span = statement.span();
        match statement {
            Statement::ExportDeclaration(export) => {
                writer.replace(span.start, export.declaration.span().start, ";")
            }
            Statement::ExportNamedDeclaration(_) => writer.replace(span.start, span.end, ";"),
            Statement::ExportDefaultDeclaration(export) => writer.unexport_default(export),
            other if other.is_module_declaration() => {
                let message = "There are no modules to import: use the globals".to_owned();
                return Err(SyntaxError { offset: span.start, message });
            }
            _ => {}
        }
    }
    writer.copy_up_to(program.source_text.len());
    Ok((format!("{}\n;return {entry}}})", writer.function), writer.copies))
}

struct Writer<'a> {
    javascript: &'a str,
    read: usize,
    function: String,
    copies: Vec<Copied>,
}

impl Writer<'_> {
    fn copy_up_to(&mut self, end: usize) {
        let text = &self.javascript[self.read..end];
        self.copies.push(Copied {
            in_function: self.function.len(),
            in_javascript: self.read,
            length: text.len(),
        });
        self.function.push_str(text);
        self.read = end;
    }

    fn replace(&mut self, start: u32, end: u32, text: &str) {
        self.copy_up_to(start as usize);
        self.function.push_str(text);
        self.function.extend(self.javascript[self.read..end as usize].matches('\n'));
        self.read = end as usize;
    }

    fn unexport_default(&mut self, export: &ExportDefaultDeclaration) {
        let has_name = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.is_some(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.is_some(),
            _ => false,
        };
        let value = export.declaration.span();
        if has_name {
            self.replace(export.span.start, value.start, ";");
        } else {
            // As a property it is named `default` in stacks, as it would be in a module.
            self.replace(
                export.span.start,
                value.start,
                &format!(";const {DEFAULT_EXPORT}={{default:"),
            );
            self.replace(value.end, value.end, "}.default;");
        }
    }
}
