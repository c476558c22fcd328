// The editor, beside what is known of its script.
import type { EditorView } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { post, type Report, type Setup } from "./api";
import { Code, fix, replaceText, reveal, underline } from "./code";
import { Effects, Problems } from "./effects";
import { useAction, useKept, useLoaded } from "./hooks";
import { Empty, Tabs, Trouble } from "./parts";
import { RunView } from "./run";

type Props = { setup: Setup; editor: EditorView; script: string; shown: boolean; answered: () => void };

export function Workbench({ setup, editor, script, shown, answered }: Props) {
  const [input, setInput] = useKept("input", "");
  const [name, setName] = useKept("name", "play.effc");
  const [runID, setRunID] = useKept("run", "");
  const [tab, setTab] = useState("Effects");
  const [starting, editing] = [useAction(), useAction()];
  const holder = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => holder.current?.append(editor.dom), [editor]);

  const check = async () => ({ script, report: await post<Report>("check", { script }) });
  const { value: checked, error } = useLoaded(script, check, { delay: 200 });
  useEffect(() => checked && underline(editor, checked.script, checked.report.diagnostics), [editor, checked]);

  const current = () => editor.state.doc.toString();
  const run = () =>
    starting.run(async () => {
      setTab("Run");
      setRunID("");
      setRunID(await post<string>("runs", { script: current(), input }));
    });
  const format = () =>
    editing.run(async () => {
      const before = current();
      const formatted = await post<string>("format", { script: before });
      if (current() === before) replaceText(editor, formatted);
    });
  const open = (field: HTMLInputElement) =>
    editing.run(async () => {
      const file = field.files?.[0];
      field.value = ""; // or choosing the same file again would be no change
      if (!file) return;
      replaceText(editor, await textOf(file));
      setName(file.name);
    });

  useLayoutEffect(() => {
    const pressed = (event: KeyboardEvent) => {
      const command = event.ctrlKey || event.metaKey;
      const action =
        command && event.key === "Enter" ? run : event.altKey && event.shiftKey && event.code === "KeyF" && format;
      if (!shown || !action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  });

  return (
    <div class="split" hidden={!shown}>
      <section class="pane" aria-label="Editor">
        <div class="bar">
          <button type="button" class="primary" aria-disabled={starting.busy} onClick={run}>
            Run <kbd>Ctrl ⏎</kbd>
          </button>
          <button type="button" title="Shift+Alt+F" onClick={format}>
            Format
          </button>
          <button type="button" onClick={() => picker.current?.click()}>
            Open
          </button>
          <button type="button" onClick={() => save(name, current())}>
            Save
          </button>
          <input type="file" hidden ref={picker} onChange={(event) => open(event.currentTarget)} />
          <output class="quiet end">{checked && verdict(checked.report)}</output>
        </div>
        <div class="editor" ref={holder} />
        <Trouble text={error ?? editing.error} />
        <Problems
          found={checked?.report.diagnostics ?? []}
          reveal={(one) => reveal(editor, one)}
          fix={(one) => checked && fix(editor, checked.script, one)}
        />
        <div class="bar foot">
          <label for="input">Input</label>
          <textarea
            id="input"
            rows={1}
            spellcheck={false}
            placeholder="JSON for the parameters of main"
            value={input}
            onInput={(event) => setInput(event.currentTarget.value)}
          />
          <span class="quiet">Esc, Tab leaves the editor</span>
        </div>
      </section>
      <section class="pane" aria-label="Results">
        <Tabs names={["Effects", "Run", "Go", "Host"]} chosen={tab} choose={setTab}>
          {tab === "Effects" && checked && <Effects report={checked.report} allowed={setup.allowed} />}
          {tab === "Run" && <Trouble text={starting.error} />}
          {tab === "Run" && runID && shown && <RunView key={runID} id={runID} own answered={answered} />}
          {tab === "Run" && !runID && !starting.error && (
            <Empty title={starting.busy ? "Compiling…" : "Nothing has run yet"}>
              {starting.busy || "Run the script to see its output, calls and budgets."}
            </Empty>
          )}
          {tab === "Go" && <GeneratedGo script={script} />}
          {tab === "Host" && <Code text={setup.declarations} label="The effects that the contract allows" />}
        </Tabs>
      </section>
    </div>
  );
}

function verdict({ diagnostics }: Report): string {
  return diagnostics.length === 1 ? "1 problem" : `${diagnostics.length || "No"} problems`;
}

/** Refuses another encoding, whose accents would be lost without a word. */
async function textOf(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not valid UTF-8. Save it with that encoding, and open it again.`);
  }
}

function save(name: string, text: string) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function GeneratedGo({ script }: { script: string }) {
  const { value, error } = useLoaded(script, () => post<string>("go", { script }), { delay: 400 });
  if (error) return <Trouble text={error} />;
  return value ? <Code text={value} label="The generated Go" isGo /> : <Empty title="Compiling…" />;
}
