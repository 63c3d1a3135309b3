//! Turns TypeScript into JavaScript, and remembers where each part came from.

use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::transformer::{TransformOptions, Transformer};

use super::lines::Lines;
use super::parse::{Parsed, SyntaxError};

pub struct Stripped {
    pub javascript: String,
    /// A line and column in the JavaScript, and the same place in the TypeScript. In order of the
    /// first.
    places: Vec<((u32, u32), (u32, u32))>,
}

pub fn strip<'a>(allocator: &'a Allocator, parsed: Parsed<'a>) -> Result<Stripped, SyntaxError> {
    let Parsed { mut program, scoping } = parsed;
    let transformer =
        Transformer::new(allocator, Path::new("source.ts"), &TransformOptions::default());
    SyntaxError::first_of(&transformer.build_with_scoping(scoping, &mut program).diagnostics)?;
    let options = CodegenOptions {
        source_map_path: Some(PathBuf::from("source.ts")),
        comments: CommentOptions::disabled(),
        // Indenting would make the output grow with the square of the depth.
        indent_width: 0,
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(&program);
    let tokens = printed.map.iter().flat_map(|map| map.get_tokens());
    let places = tokens
        .map(|token| {
            (
                (token.get_dst_line(), token.get_dst_col()),
                (token.get_src_line(), token.get_src_col()),
            )
        })
        .collect();
    Ok(Stripped { javascript: printed.code, places })
}

impl Stripped {
    /// Gives a function from an offset in the JavaScript to one in the TypeScript.
    pub fn offsets_in<'s>(&'s self, typescript: &'s str) -> impl Fn(usize) -> Option<usize> + 's {
        let printed = Lines::as_in_source_maps(&self.javascript);
        let written = Lines::as_in_source_maps(typescript);
        move |offset| {
            let place = printed.utf16_position(offset);
            let after = self.places.partition_point(|(printed, _)| *printed <= place);
            let (_, (line, column)) = self.places.get(after.saturating_sub(1))?;
            written.offset_of_utf16(*line, *column)
        }
    }
}
