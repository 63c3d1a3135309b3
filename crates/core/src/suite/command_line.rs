//! Splits a command that is written as one string.

/// Unicode never assigns it, so it can hide a backslash from the splitter.
const HIDDEN_BACKSLASH: &str = "\u{fdd0}";

/// As a POSIX shell does. With `keeps_backslashes`, a backslash escapes only a double quote, as on
/// Windows. `None` if a quote is not closed.
pub fn split(line: &str, keeps_backslashes: bool) -> Option<Vec<String>> {
    if !keeps_backslashes {
        return shlex::split(line);
    }
    let pieces = line.split("\\\"").map(|piece| piece.replace('\\', HIDDEN_BACKSLASH));
    let words = shlex::split(&pieces.collect::<Vec<_>>().join("\\\""))?;
    Some(words.iter().map(|word| word.replace(HIDDEN_BACKSLASH, "\\")).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn on_windows_a_path_keeps_its_backslashes() {
        let line = r#""C:\Program Files\node.exe" dist\new.js \\host\share\ 'a\b' "say \"hi\"""#;
        let words =
            [r"C:\Program Files\node.exe", r"dist\new.js", r"\\host\share\", r"a\b", r#"say "hi""#];
        assert_eq!(super::split(line, true).unwrap(), words);
        assert_eq!(super::split(r"my\ server.js", false).unwrap(), ["my server.js"]);
    }
}
