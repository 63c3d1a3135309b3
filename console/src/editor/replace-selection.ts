import { EditorView } from "@codemirror/view";

function typeOver(view: EditorView, text: string) {
  const { from, to } = view.state.selection.main;
  const insert = () =>
    view.state.update(view.state.replaceSelection(text), { userEvent: "input.type", scrollIntoView: true });
  // One of these puts a typed bracket around the selection.
  const handlers = view.state.facet(EditorView.inputHandler);
  if (!handlers.some((handler) => handler(view, from, to, text, insert))) view.dispatch(insert());
}

/**
 * When text is typed over a selection, Chromium keeps the selection's colour with a `style` attribute, which the
 * content security policy refuses. So the editor replaces the selection before the browser can.
 */
export const replaceSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    typeOver(view, data);
    return true;
  },
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) view.dispatch(view.state.replaceSelection(""), { userEvent: "delete" });
    return false;
  },
});
