import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { EditorView } from "codemirror";

/** Every colour is one of the page's variables, so light and dark need no second theme. */
export const theme = [
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)", fontSize: "var(--small)" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
    ".cm-placeholder": { color: "var(--muted)" },
    ".cm-cursor": { borderLeftColor: "var(--text)" },
    ".cm-gutters": { background: "var(--surface-muted)", color: "var(--muted)", border: "none" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "transparent" },
    ".cm-selectionBackground": { background: "var(--selection) !important" },
    ".cm-tooltip, .cm-panels": {
      background: "var(--surface)",
      color: "var(--text)",
      border: "1px solid var(--border)",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: "var(--accent)" },
      { tag: [tags.string, tags.regexp], color: "var(--string)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--number)" },
      { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
    ]),
  ),
];
