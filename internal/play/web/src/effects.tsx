// What the checker says of a script.
import type { Diagnostic, Flow, Report } from "./api";
import { Badge, Empty, Section } from "./parts";
import { amount } from "./units";

export function Effects({ report, allowed }: { report: Report; allowed: string[] }) {
  if (report.effects === null) {
    return <Empty title="Not known yet">What the script may do is known once its errors are mended.</Empty>;
  }
  const { budget, flows = [], functions = [] } = report;
  const limits = {
    fuel: budget.fuel,
    memory: budget.memory,
    wall: budget.wall_ns,
    output: budget.output,
    calls: budget.calls,
  };
  return (
    <div class="stack">
      <Section title="May">
        <ul class="operations">
          {report.effects.length === 0 && <li class="may">only compute</li>}
          {report.effects.map((name) => (
            <li key={name} class={allowed.includes(name) ? "may" : "refused"}>
              <code>{name}</code>
              {!allowed.includes(name) && <Badge name="not allowed by the contract" />}
              {report.conditions?.[name]?.map((line) => (
                <small key={line}>{line}</small>
              ))}
            </li>
          ))}
        </ul>
      </Section>
      <Section title="May not">
        <ul class="operations">
          {report.unused?.map((name) => (
            <li key={name} class="may-not">
              <code>{name}</code>
            </li>
          ))}
          <li class="may-not">anything else</li>
        </ul>
      </Section>
      {flows.length > 0 && (
        <Section title="What reaches each call">
          <Facts rows={flows.map((flow) => [`${flow.operation}, line ${flow.line}`, flowText(flow)])} />
        </Section>
      )}
      {functions.length > 0 && (
        <Section title="Functions">
          <Facts rows={functions.map(({ name, type, row }) => [name, row ? `${type} uses ${row}` : type])} />
        </Section>
      )}
      <Section title="Within">
        <Facts
          rows={[
            ...Object.entries(limits).map(([name, limit]): Row => [name, amount(name, limit)]),
            ...(report.results ?? []).map((type): Row => ["result", type]),
          ]}
        />
      </Section>
    </div>
  );
}

function flowText({ from = {}, after = [] }: Flow): string {
  const parts = Object.entries(from).map(
    ([name, labels]) => `${name === "*" ? "whether it is called" : name} ← ${labels.join(", ")}`,
  );
  if (after.length > 0) parts.push(`after ${after.join(", ")}`);
  return parts.join("; ") || "no labelled data";
}

type Row = [name: string, value: string];

function Facts({ rows }: { rows: Row[] }) {
  return (
    <dl class="facts">
      {rows.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

type ProblemsProps = { found: Diagnostic[]; reveal: (one: Diagnostic) => void; fix: (one: Diagnostic) => void };

export function Problems({ found, reveal, fix }: ProblemsProps) {
  return (
    <ul class="problems" aria-label="Problems" hidden={found.length === 0}>
      {found.map((one) => (
        <li key={`${one.line}:${one.column}:${one.message}`}>
          <Badge name={one.severity} />
          <div>
            <button type="button" class="link" onClick={() => reveal(one)}>
              {one.line ? `${one.line}:${one.column} ${one.message}` : one.message}
            </button>
            {[...(one.notes ?? []), one.hint].map((line) => line && <small key={line}>{line}</small>)}
          </div>
          {one.edits && (
            <button type="button" onClick={() => fix(one)}>
              Fix
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
