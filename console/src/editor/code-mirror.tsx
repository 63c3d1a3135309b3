import { javascript, javascriptLanguage } from "@codemirror/lang-javascript";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { placeholder } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { useEffect, useLayoutEffect, useRef } from "react";
import { completeScript } from "./completion";
import { replaceSelection } from "./replace-selection";
import { theme } from "./theme";

const EXAMPLE_SCRIPT = 'test("returns the expected text", () => expect(res.getText()).to.include("…"));';

export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  line?: number | null;
  column?: number | null;
}

export interface EditorProps {
  label: string;
  /** A text that replaces the current one can be undone. */
  value: string;
  onChange(value: string): void;
  diagnostics: Diagnostic[];
  /** Turns on autocompletion for `res`, `test`, `expect` and `assert`. */
  isTestScript?: boolean;
}

export default function CodeMirror({ label, value, onChange, diagnostics, isTestScript }: EditorProps) {
  const container = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latestOnChange = useRef(onChange);
  latestOnChange.current = onChange;
  const isReplacing = useRef(false);

  useLayoutEffect(() => {
    if (!container.current) return;
    // The content security policy blocks `style` elements. In a shadow root CodeMirror uses constructed style sheets.
    const root = container.current.shadowRoot ?? container.current.attachShadow({ mode: "open" });
    const extensions = [
      basicSetup,
      theme,
      replaceSelection,
      javascript({ typescript: true }),
      lintGutter(),
      isTestScript ? javascriptLanguage.data.of({ autocomplete: completeScript }) : [],
      isTestScript ? placeholder(EXAMPLE_SCRIPT) : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(
        (update) => update.docChanged && !isReplacing.current && latestOnChange.current(update.state.doc.toString()),
      ),
    ];
    const created = new EditorView({ root, parent: root, doc: value, extensions });
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    isReplacing.current = true;
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value }, userEvent: "replace" });
    isReplacing.current = false;
  }, [value]);

  useEffect(() => {
    if (!view.current) return;
    const { state } = view.current;
    const ranges = diagnostics.map(({ severity, message, line, column }) => {
      const { from, to } = state.doc.line(Math.max(1, Math.min(line ?? 1, state.doc.lines)));
      return { severity, message, from: Math.max(from, Math.min(from + (column ?? 1) - 1, to - 1)), to };
    });
    view.current.dispatch(setDiagnostics(state, ranges));
  }, [JSON.stringify(diagnostics)]);

  return <div className="editor" ref={container} />;
}
