// Small parts that every view uses.
import type { ComponentChildren } from "preact";
import type { Ending } from "./api";

const tones: Record<string, string[]> = {
  good: ["ok", "allow", "approved", "settled as completed"],
  held: ["waiting", "ask", "unknown", "warning", "private", "untrusted"],
  plain: ["unfinished", "running", "cancelled", "write", "settled as retry"],
};

/** A status or a decision, in the colour of its kind. */
export function Badge({ name, by }: { name: string; by?: string }) {
  const tone = Object.keys(tones).find((each) => tones[each]?.includes(name)) ?? "bad";
  return <span class={`badge ${tone}`}>{by ? `${name} by ${by}` : name}</span>;
}

export function Trouble({ text }: { text?: string }) {
  return text ? (
    <pre class="trouble" role="alert">
      {text}
    </pre>
  ) : null;
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="section" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** What a run printed and gave. */
export function Printed({ ending }: { ending: Ending }) {
  const failed = ending.status !== "waiting" && ending.error !== "";
  if (!ending.output && !ending.result && !failed) return <p class="quiet">Nothing to show.</p>;
  return (
    <div class="printed">
      {ending.output && <pre class="output">{ending.output}</pre>}
      {ending.result && <pre class="result">{ending.result}</pre>}
      {failed && <pre class="failure">{ending.error}</pre>}
    </div>
  );
}

type TabsProps = { names: string[]; chosen: string; choose: (name: string) => void; children: ComponentChildren };

export function Tabs({ names, chosen, choose, children }: TabsProps) {
  const idOf = (name: string) => `tab-${names.indexOf(name)}`;
  const move = (event: KeyboardEvent) => {
    const at = names.indexOf(chosen);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[event.key];
    const name = to === undefined ? undefined : names.at(to);
    if (name === undefined) return;
    choose(name);
    document.getElementById(idOf(name))?.focus();
  };
  return (
    <>
      <div class="bar tabs" role="tablist" aria-label="About the script" onKeyDown={move}>
        {names.map((name) => (
          <button
            type="button"
            role="tab"
            key={name}
            id={idOf(name)}
            aria-selected={name === chosen}
            aria-controls="panel"
            tabIndex={name === chosen ? 0 : -1}
            onClick={() => choose(name)}
          >
            {name}
          </button>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that takes the focus */}
      <div class="scroll" id="panel" role="tabpanel" aria-labelledby={idOf(chosen)} tabIndex={0}>
        {children}
      </div>
    </>
  );
}
