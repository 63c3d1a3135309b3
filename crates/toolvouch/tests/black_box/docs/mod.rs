//! Tries each example in the manual, and follows each link. docs/contributing.md says how each kind
//! is tried.

mod examples;
mod shell;

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use toolvouch_testkit::root;

#[derive(Default)]
struct Page {
    /// The words after each fence, and the text within it.
    examples: Vec<(String, String)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let manual = walkdir::WalkDir::new(root().join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    manual
        .filter(|path| is_page(path))
        .chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name)))
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn read(path: &Path) -> Page {
    let markdown = std::fs::read_to_string(path).unwrap();
    let mut page = Page::default();
    let mut kind = String::new();
    let mut text = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) => {
                (kind, text) = (words.to_string(), String::new())
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => kind = "indented".to_owned(),
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(more) | Event::Code(more) => text += &more,
            Event::End(TagEnd::CodeBlock) => page.examples.push((kind.clone(), text.clone())),
            Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string())
            }
            _ => {}
        }
    }
    page
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

#[test]
fn each_example_works() {
    let mut tried = 0;
    for path in pages() {
        let reader = examples::Reader::new();
        for (kind, text) in read(&path).examples {
            // It is shown only if the test fails.
            println!("{}, ```{kind}: {}", path.display(), text.lines().next().unwrap_or_default());
            reader.try_out(&kind, &text);
            tried += 1;
        }
    }
    assert!(tried > 30, "only {tried} examples were found");
}

#[test]
fn each_link_leads_somewhere() {
    let mut broken = Vec::new();
    for path in pages() {
        for link in read(&path).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty()
                    || is_page(&target)
                        && read(&target).anchors.iter().any(|known| known == anchor));
            broken.extend((!is_there).then(|| format!("{}: {link}", path.display())));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
