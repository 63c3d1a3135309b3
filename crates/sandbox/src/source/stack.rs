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
        // V8 marks the frames that wait for a promise.
        let text =
            text.strip_prefix("async ").filter(|rest| !rest.starts_with('(')).unwrap_or(text);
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
