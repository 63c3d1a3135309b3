import { javascript, javascriptLanguage } from "@codemirror/lang-javascript";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { placeholder } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";
import { useEffect, useRef } from "react";
import { completeScript } from "./completion";
import { theme } from "./theme";

const EXAMPLE = 'test("it answers", () => expect(res.getText()).to.include("…"));';

export interface Mark {
  severity: "error" | "warning";
  message: string;
  line?: number | null;
  column?: number | null;
}

export interface EditorProps {
  label: string;
  /** What it starts with. To replace the text, give the editor a new `key`. */
  value: string;
  onChange(value: string): void;
  marks: Mark[];
  /** It is a test script, so `res` is completed. */
  isScript?: boolean;
}

export default function CodeMirror({ label, value, onChange, marks, isScript }: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const tell = useRef(onChange);
  tell.current = onChange;

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root its styles are constructed sheets, which the policy allows. A `style` element it would refuse.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const extensions = [
      basicSetup,
      theme,
      javascript({ typescript: true }),
      lintGutter(),
      isScript ? javascriptLanguage.data.of({ autocomplete: completeScript }) : [],
      isScript ? placeholder(EXAMPLE) : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && tell.current(update.state.doc.toString())),
    ];
    const created = (view.current = new EditorView({ root, parent: root, doc: value, extensions }));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    if (!view.current) return;
    const { state } = view.current;
    const diagnostics = marks.map(({ severity, message, line, column }) => {
      const { from, to } = state.doc.line(Math.max(1, Math.min(line ?? 1, state.doc.lines)));
      return { severity, message, from: Math.max(from, Math.min(from + (column ?? 1) - 1, to - 1)), to };
    });
    view.current.dispatch(setDiagnostics(state, diagnostics));
  }, [JSON.stringify(marks)]);

  return <div className="editor" ref={host} />;
}
