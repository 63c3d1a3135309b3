//! A `WWW-Authenticate` challenge.

/// The parameters of a `WWW-Authenticate` header.
#[derive(Clone, Default)]
pub struct Challenge(Vec<(String, String)>);

impl Challenge {
    pub fn parse(header: &str) -> Self {
        let mut parameters = Vec::new();
        let mut rest = header;
        while let Some((before, after)) = rest.split_once('=') {
            let name = before
                .trim_end()
                .rsplit([' ', ','])
                .next()
                .unwrap_or_default()
                .to_ascii_lowercase();
            let (value, after) = match after.trim_start().strip_prefix('"') {
                Some(quoted) => unquote(quoted),
                None => {
                    let after = after.trim_start();
                    let (value, after) = after.split_once([',', ' ']).unwrap_or((after, ""));
                    (value.to_owned(), after)
                }
            };
            parameters.push((name, value));
            rest = after;
        }
        Self(parameters)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn scopes(&self) -> Vec<String> {
        self.get("scope").unwrap_or_default().split_whitespace().map(str::to_owned).collect()
    }
}

/// The value up to the closing quote, and what follows that.
fn unquote(text: &str) -> (String, &str) {
    let mut value = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => break,
            '\\' => value.extend(letters.next()),
            _ => value.push(letter),
        }
    }
    (value, letters.as_str())
}
