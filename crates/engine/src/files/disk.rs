//! The files that a suite names, read from the disk.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use toolvouch_core::document::SourceFile;
use toolvouch_core::suite::{Files, Inputs};

use super::{text, variables};

#[derive(Default)]
pub struct Disk<'a> {
    /// It hears of each file before it is read, and of each folder before it is searched.
    on_read: Option<&'a dyn Fn(&Path)>,
    variables: RefCell<HashSet<String>>,
}

impl<'a> Disk<'a> {
    pub fn reporting_to(on_read: &'a dyn Fn(&Path)) -> Self {
        Self { on_read: Some(on_read), ..Self::default() }
    }

    pub fn inputs<'i>(&'i self, folder: &'i Path, vars: &'i [(String, String)]) -> Inputs<'i> {
        Inputs { folder, files: Some(self), vars }
    }

    /// The `${NAME}`s in `suite` and in the files that have been read.
    pub fn variables_with(&self, suite: &SourceFile) -> HashSet<String> {
        self.variables.take().into_iter().chain(variables::named_in(&suite.text)).collect()
    }
}

impl Files for Disk<'_> {
    fn read(&self, path: &Path) -> Result<SourceFile, String> {
        self.on_read.inspect(|on_read| on_read(path));
        let text = text::read_text(path).map_err(|error| error.to_string())?;
        self.variables.borrow_mut().extend(variables::named_in(&text));
        let current = std::env::current_dir().unwrap_or_default();
        Ok(SourceFile::new(path.strip_prefix(current).unwrap_or(path).display().to_string(), text))
    }

    fn matching(&self, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
        let literal = folder.join(pattern);
        let mut paths = vec![literal.clone()];
        if !literal.is_file() {
            // A file that is added to the folder changes the suite.
            let searched = literal.ancestors().find(|folder| folder.is_dir());
            self.on_read.zip(searched).inspect(|(on_read, folder)| on_read(folder));
            let whole = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
            // As in a shell, so that an editor's hidden copy is no second suite.
            let options = glob::MatchOptions {
                require_literal_leading_dot: true,
                ..glob::MatchOptions::new()
            };
            let found =
                glob::glob_with(&whole.to_string_lossy(), options).map_err(|error| error.msg)?;
            paths = found.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        }
        let files = paths.into_iter().filter(|path| !path.is_dir());
        Ok(files.map(|path| toolvouch_fs::canonicalize(&path).unwrap_or(path)).collect())
    }
}
