//! Reads the manual's command lines.

use crate::harness::Project;

/// Their lines are not tried. Any other program is taken for a slip.
const OTHER_PROGRAMS: &[&str] = &[
    "cargo", "cd", "cp", "curl", "docker", "export", "git", "mkdir", "npm", "pip", "pytest",
    "shasum", "tar",
];
const OPERATORS: [&str; 5] = ["|", "&", "&&", ">", "<"];

/// Has the binary parse each of its command lines, and run none.
pub fn parse(script: &str) {
    let project = Project::new().env("TOOLVOUCH_TEST_PARSE_ONLY", "1");
    for line in script.replace("\\\n", " ").lines() {
        let line = line
            .split_once("$(toolvouch")
            .map_or(line.to_owned(), |(_, rest)| format!("toolvouch{}", rest.replacen(')', "", 1)));
        let words =
            shlex::split(&line).unwrap_or_else(|| panic!("a quote is not closed in {line}"));
        let mut command = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| word.contains('='))
            .take_while(|word| !OPERATORS.contains(word));
        match command.next().and_then(|program| program.rsplit('/').next()) {
            Some("toolvouch") => {
                project.run(&shlex::try_join(command).unwrap()).exits(0, &[]);
            }
            Some(program) => {
                assert!(OTHER_PROGRAMS.contains(&program), "no test knows the program in: {line}")
            }
            None => {}
        }
    }
}

/// Each command after `$ `, the exit code in its comment `# exit N` or else 0, and the lines that
/// are shown after it.
pub fn exchanges(session: &str) -> impl Iterator<Item = (String, i32, Vec<String>)> {
    assert!(session.starts_with("$ "));
    let exchanges: Vec<_> = format!("\n{}", session.replace("\\\n", " "))
        .split("\n$ ")
        .skip(1)
        .map(str::to_owned)
        .collect();
    exchanges.into_iter().map(|exchange| {
        let mut lines = exchange.lines().map(str::to_owned);
        let command = lines.next().unwrap();
        let code = command.rsplit_once("# exit ").map_or(0, |(_, code)| code.parse().unwrap());
        (command, code, lines.collect())
    })
}

/// What is shown must have been printed, in that order. It may leave out times, whole lines, and
/// text at `...`.
pub fn assert_shows(printed: &str, shown: &[String]) {
    let mut rest = printed;
    for piece in shown.iter().flat_map(|line| line.split("...")).map(str::trim) {
        rest = rest
            .split_once(piece)
            .unwrap_or_else(|| panic!("{piece:?} is not at its place in:\n{printed}"))
            .1;
    }
}
