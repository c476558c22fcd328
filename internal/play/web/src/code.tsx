// CodeMirror, as the editor and as a viewer.
import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { kotlin } from "@codemirror/legacy-modes/mode/clike";
import { go } from "@codemirror/legacy-modes/mode/go";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, Range } from "./api";
import { complete } from "./completion";
import { unitsBefore } from "./offsets";

/** The words that the language adds to Kotlin's, where they are not mere names. */
const effectWords =
  /^(?:effect(?= +[\w`])|export(?= +fun)|handle(?= *\{)|(?:uses|without)(?= +\w)|(?:mask|resume)(?=[(<]))/;

const effc = StreamLanguage.define({
  ...kotlin,
  token(stream, state) {
    const rest = stream.string.slice(stream.pos);
    const style = kotlin.token(stream, state);
    return style === "variable" && effectWords.test(rest) ? "keyword" : style;
  },
});

const common = (label: string): Extension => [
  EditorView.cspNonce.of(document.querySelector<HTMLElement>("link[nonce]")?.nonce ?? ""),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  lineNumbers(),
  highlightSpecialChars(),
  syntaxHighlighting(classHighlighter),
  keymap.of(searchKeymap),
];

export function newEditor(text: string, changed: (text: string) => void): EditorView {
  return new EditorView({
    doc: text,
    extensions: [
      common("Script"),
      effc,
      history(),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ override: [complete], selectOnOpen: false }),
      lintGutter(),
      // The page runs the script on Mod-Enter.
      keymap.of([
        { key: "Mod-Enter", run: () => true },
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
        indentWithTab,
      ]),
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
    ],
  });
}

/** Replaces the text as one step that can be undone. */
export function replaceText(view: EditorView, text: string) {
  const insert = view.state.toText(text);
  const anchor = Math.min(view.state.selection.main.head, insert.length);
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor } });
}

function spanOf(text: string, range?: Range): { from: number; to: number } {
  return { from: unitsBefore(text, range?.start.offset), to: unitsBefore(text, range?.end.offset) };
}

/** Carries out a diagnostic's hint, unless the text is no longer the one that was checked. */
export function fix(view: EditorView, checked: string, { edits = [] }: Diagnostic) {
  if (view.state.doc.toString() !== checked) return;
  view.dispatch({ changes: edits.map((edit) => ({ ...spanOf(checked, edit.range), insert: edit.new_text })) });
  view.focus();
}

export function reveal(view: EditorView, { range }: Diagnostic) {
  const { from, to } = spanOf(view.state.doc.toString(), range);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

export function underline(view: EditorView, checked: string, diagnostics: Diagnostic[]) {
  if (view.state.doc.toString() !== checked) return;
  const marks = diagnostics.map((found) => ({
    ...spanOf(checked, found.range),
    severity: found.severity,
    message: [found.message, ...(found.notes ?? []), found.hint ?? ""].join("\n").trim(),
    actions: found.edits ? [{ name: "Fix", apply: () => fix(view, checked, found) }] : [],
  }));
  view.dispatch(setDiagnostics(view.state, marks));
}

type CodeProps = { text: string; label: string; isGo?: boolean; markedLine?: number };

/** Code that cannot be changed. */
export function Code({ text, label, isGo, markedLine = 0 }: CodeProps) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const doc = EditorState.create({ doc: text }).doc;
    const at = markedLine > 0 && markedLine <= doc.lines ? [doc.line(markedLine).from] : [];
    const view = new EditorView({
      doc,
      parent: holder.current ?? undefined,
      extensions: [
        common(label),
        isGo ? StreamLanguage.define(go) : [effc, EditorView.lineWrapping],
        EditorState.readOnly.of(true),
        EditorView.decorations.of(Decoration.set(at.map((from) => Decoration.line({ class: "marked" }).range(from)))),
      ],
    });
    return () => view.destroy();
  }, [text, label, isGo, markedLine]);
  return <div class="code" ref={holder} />;
}
