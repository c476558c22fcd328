// One run, as the journal has it.
import { useRef, useState } from "preact/hooks";
import { type Ending, get, post, type Run, runPath } from "./api";
import { QuestionCard, Script } from "./approvals";
import { useAction, useLoaded } from "./hooks";
import { Badge, Printed, Section, Trouble } from "./parts";
import { Budgets, Steps } from "./timeline";
import { moment } from "./units";

/** Milliseconds between looks at a run that may still change. */
const pauses: Record<string, number> = { unfinished: 300, waiting: 1000, cancelled: 3000 };

type Props = {
  id: string;
  /** The user has just started it, and sees its labelled values as `effc run` would show them. */
  own?: boolean;
  answered: () => void;
  edit?: (text: string) => void;
};

export function RunView({ id, own = false, answered, edit }: Props) {
  const [labelled, setLabelled] = useState(own);
  const [from, setFrom] = useState(0);
  const [replayed, setReplayed] = useState<Ending>();
  const heading = useRef<HTMLHeadingElement>(null);
  const action = useAction();
  const path = `${runPath(id)}?labelled=${labelled}&from=${from}`;
  const again = (run?: Run) => (run ? pauses[run.status] : pauses.cancelled);
  const { value: run, error, reload } = useLoaded(path, () => get<Run>(path), { again });
  if (!run) return <Trouble text={error} />;

  // The button that had the focus is about to go.
  const changed = () => {
    heading.current?.focus();
    reload();
    answered();
  };
  const order = (verb: string) => action.run(() => post(`${runPath(id)}/${verb}`).then(changed));
  const replay = () => action.run(() => post<Ending>(`${runPath(id)}/replay?labelled=${labelled}`).then(setReplayed));
  const resume = () => {
    const warning = "If another process still has this run, resuming takes the run from it. Resume here?";
    if (run.status !== "unfinished" || confirm(warning)) order("resume");
  };
  return (
    <div class="stack">
      <header class="run-heading">
        <h2 tabIndex={-1} ref={heading}>
          {run.script}
        </h2>
        <output aria-label="Status">
          <Badge
            name={run.pending.length > 0 && run.status === "unfinished" ? "waiting" : run.here ? "running" : run.status}
          />
        </output>
        <span class="end" />
        {run.here && (
          <button type="button" onClick={() => order("stop")}>
            Stop
          </button>
        )}
        {run.resumable && !run.here && run.pending.length === 0 && (
          <button type="button" aria-disabled={action.busy} onClick={resume}>
            Resume
          </button>
        )}
        {!run.erased && run.status !== "unfinished" && (
          <button type="button" aria-disabled={action.busy} onClick={replay}>
            Replay
          </button>
        )}
        <p class="quiet">
          {moment(run.started)}, by {run.by}
          {run.contract && <span title={run.contract}>, under {run.contract.split(/[/\\]/).at(-1)}</span>}. Run{" "}
          <code>{run.run_id}</code>
          {run.parent && (
            <>
              , a child of <a href={`#/runs/${run.parent}`}>{run.parent}</a>
            </>
          )}
          .{run.erased && " Its values have been erased."}
        </p>
      </header>
      <Trouble text={action.error} />
      {run.pending.map((question) => (
        <QuestionCard key={question.id} question={question} answered={changed} />
      ))}
      {run.labels && (
        <label class="choice">
          <input
            type="checkbox"
            checked={labelled}
            onChange={() => {
              setLabelled(!labelled);
              setReplayed(undefined);
            }}
          />
          Show values that are labelled {run.labels.join(", ")}
        </label>
      )}
      <Section title="Output">
        <Printed ending={run} />
      </Section>
      {replayed && (
        <Section title="Replay">
          <output class="quiet">
            It ran on its recorded answers, called no handler, and ended the same way: {replayed.status}.
          </output>
          <Printed ending={replayed} />
        </Section>
      )}
      <Section title="Timeline">
        <Steps timeline={run.timeline} turn={setFrom} />
      </Section>
      {run.budgets.length > 0 && (
        <Section title="Budgets">
          <Budgets budgets={run.budgets} />
        </Section>
      )}
      {edit && !run.erased && <Script id={id} edit={edit} markedLine={run.pending[0]?.line} />}
    </div>
  );
}
