//! Reads and writes the lines of a stack as the engine does: `    at name (file:line:column)`.

pub struct StackFrame<'a> {
    function: Option<&'a str>,
    pub line: usize,
    pub column: usize,
}

impl<'a> StackFrame<'a> {
    /// Gives nothing for a frame in another file, or in native code.
    pub fn parse(text: &'a str, file_name: &str) -> Option<Self> {
        let text = text.trim_start().strip_prefix("at ")?;
        let (function, place) = match text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("))
        {
            Some((function, place)) => (Some(function), place),
            None => (None, text),
        };
        let (line, column) = place.strip_prefix(file_name)?.strip_prefix(':')?.split_once(':')?;
        Some(Self { function, line: line.parse().ok()?, column: column.parse().ok()? })
    }

    pub fn moved_to(&self, file_name: &str, (line, column): (u32, u32)) -> String {
        match self.function {
            Some(function) => {
                format!(
                    "    at {} ({file_name}:{line}:{column})",
                    super::remarks::shorten(function, 200)
                )
            }
            None => format!("    at {file_name}:{line}:{column}"),
        }
    }
}
