//! Reads a DevTools snapshot, which sees into closed shadow roots too. It is a set of columns,
//! whose texts are positions in one list.

use std::collections::HashMap;

use serde_json::Value;
use toolvouch_core::json::items;

pub struct Document<'a> {
    strings: &'a Value,
    document: &'a Value,
}

/// Something that is laid out.
pub struct LayoutBox<'a> {
    pub node: usize,
    pub text: &'a str,
    /// The first of the styles that were asked for.
    pub style: &'a str,
}

fn position(value: &Value) -> usize {
    value.as_u64().map_or(usize::MAX, |at| at as usize)
}

impl<'a> Document<'a> {
    pub fn all_in(snapshot: &'a Value) -> impl Iterator<Item = Self> {
        items(&snapshot["documents"])
            .iter()
            .map(|document| Self { strings: &snapshot["strings"], document })
    }

    fn text(&self, value: &Value) -> &'a str {
        self.strings[position(value)].as_str().unwrap_or_default()
    }

    fn column(&self, name: &str) -> &'a Value {
        &self.document["nodes"][name]
    }

    pub fn frame_id(&self) -> &'a str {
        self.text(&self.document["frameId"])
    }

    pub fn node_count(&self) -> usize {
        items(self.column("nodeName")).len()
    }

    pub fn name(&self, node: usize) -> &'a str {
        self.text(&self.column("nodeName")[node])
    }

    pub fn value(&self, node: usize) -> &'a str {
        self.text(&self.column("nodeValue")[node])
    }

    pub fn backend_id(&self, node: usize) -> Value {
        self.column("backendNodeId")[node].clone()
    }

    /// It comes before the node.
    pub fn parent(&self, node: usize) -> Option<usize> {
        Some(position(&self.column("parentIndex")[node])).filter(|parent| *parent < node)
    }

    pub fn attribute(&self, node: usize, name: &str) -> Option<&'a str> {
        let (pairs, _) = items(&self.column("attributes")[node]).as_chunks();
        pairs.iter().find(|[key, _]| self.text(key) == name).map(|[_, value]| self.text(value))
    }

    /// A column that few nodes have, in the order of the nodes.
    pub fn sparse(&self, name: &str) -> impl Iterator<Item = (usize, &'a str)> {
        let column = self.column(name);
        let entries = items(&column["index"]).iter().zip(items(&column["value"]));
        entries.map(|(node, value)| (position(node), self.text(value)))
    }

    pub fn boxes(&self) -> impl Iterator<Item = LayoutBox<'a>> {
        let layout = &self.document["layout"];
        items(&layout["nodeIndex"]).iter().enumerate().map(move |(at, node)| LayoutBox {
            node: position(node),
            text: self.text(&layout["text"][at]),
            style: self.text(&layout["styles"][at][0]),
        })
    }

    /// The style of each element that is laid out.
    pub fn styles(&self) -> HashMap<usize, &'a str> {
        self.boxes()
            .filter(|laid_out| laid_out.text.is_empty())
            .map(|laid_out| (laid_out.node, laid_out.style))
            .collect()
    }
}
