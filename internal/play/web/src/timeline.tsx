import type { Spending, Step, Timeline } from "./api";
import { Badge } from "./parts";
import { amount, duration } from "./units";

const titles: Record<string, string> = { start: "started", resume: "resumed", output: "printed", end: "stopped" };

export function Steps({ timeline, turn }: { timeline: Timeline; turn: (from: number) => void }) {
  const { steps, from, total, page_size: size } = timeline;
  const pageButton = (label: string, to: number) => {
    const possible = to >= 0 && to < total && to !== from;
    return (
      <button type="button" aria-disabled={!possible} onClick={() => possible && turn(to)}>
        {label}
      </button>
    );
  };
  return (
    <>
      <ol class="timeline" start={from + 1}>
        {steps.map((step, index) => (
          <Row key={from + index} step={step} length={Math.max(timeline.length, 1)} />
        ))}
      </ol>
      {total > size && (
        <div class="pages">
          {pageButton("Earlier", from - size)}
          {pageButton("Later", from + size)}
          {pageButton("Last", Math.floor((total - 1) / size) * size)}
          <span class="quiet">
            Steps {from + 1} to {from + steps.length} of {total}
          </span>
        </div>
      )}
    </>
  );
}

function Row({ step, length }: { step: Step; length: number }) {
  const isCall = step.kind === "call";
  const share = (time: number) => `${(100 * time) / length}%`;
  return (
    <li class={isCall ? "call" : "event"}>
      <span class="when">{duration(step.start)}</span>
      <div class="what">
        <div class="marks">
          {isCall ? <code>{step.title}</code> : <span>{titles[step.kind] ?? step.kind}</span>}
          {step.line > 0 && <span class="quiet">line {step.line}</span>}
          {step.marks.map(({ name, by }, index) => (
            <Badge key={index} name={name} by={by} />
          ))}
        </div>
        {step.value && <pre>{step.value}</pre>}
        {step.answer && <pre class="answer">{step.answer}</pre>}
      </div>
      {isCall && (
        <div class="span">
          {duration(step.end - step.start)}
          <div class="track">
            <div style={{ left: share(step.start), width: share(step.end - step.start) }} />
          </div>
        </div>
      )}
    </li>
  );
}

export function Budgets({ budgets }: { budgets: Spending[] }) {
  return (
    <ul class="budgets">
      {budgets.map(({ name, used, limit, exhausted }) => (
        <li key={name} class={exhausted ? "spent" : ""}>
          <span>
            {name} {exhausted && <Badge name="spent" />}
          </span>
          <strong>{amount(name, used)}</strong>
          <div class="track">
            <div style={{ width: `${exhausted ? 100 : Math.min((100 * used) / (limit || 1), 100)}%` }} />
          </div>
          <small>of {amount(name, limit)}</small>
        </li>
      ))}
    </ul>
  );
}
