import { lazy, Suspense } from "react";
import type { EditorProps } from "./code-mirror";

const CodeMirror = lazy(() => import("./code-mirror"));

export function Editor(props: EditorProps) {
  return (
    <Suspense fallback={<div className="editor" />}>
      <CodeMirror {...props} />
    </Suspense>
  );
}
