// Completion from the compiler, as in any other editor.
import { type Completion, type CompletionSource, pickedCompletion } from "@codemirror/autocomplete";
import { type Choice, type Completions, post } from "./api";
import { unitsBefore } from "./offsets";

export const complete: CompletionSource = async (context) => {
  if (!context.explicit && !context.matchBefore(/[\p{L}\p{N}_.@`]/u)) return null;
  const script = context.state.doc.toString();
  const cursor = { before: script.slice(0, context.pos), after: script.slice(context.pos) };
  // The checker's own request reports a server that has gone.
  const found = await post<Completions>("complete", cursor).catch(() => null);
  if (!found?.choices.length) return null;
  return {
    from: unitsBefore(script, found.from),
    to: unitsBefore(script, found.to),
    options: found.choices.map((choice, rank) => ({
      label: choice.text,
      type: choice.kind,
      info: choice.about,
      sortText: String(rank).padStart(5, "0"),
      apply: choice.import ? withImport(script, choice) : undefined,
    })),
    validFor: /^[\p{L}\p{N}_]*$/u,
  };
};

function withImport(script: string, choice: Choice): Completion["apply"] {
  return (view, completion, from, to) => {
    const at = unitsBefore(script, choice.import_at);
    const typedSince = view.state.doc.length - script.length;
    const changes = view.state.changes([
      { from: at > from ? at + typedSince : at, insert: choice.import },
      { from, to, insert: choice.text },
    ]);
    const selection = { anchor: changes.mapPos(to, 1) };
    view.dispatch({ changes, selection, annotations: pickedCompletion.of(completion), userEvent: "input.complete" });
  };
}
