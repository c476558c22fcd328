// Past runs, beside the one that is chosen.
import { useState } from "preact/hooks";
import { get, type Summary } from "./api";
import { useLoaded } from "./hooks";
import { Badge, Empty, Trouble } from "./parts";
import { RunView } from "./run";
import { moment } from "./units";

type Props = { chosen?: string; answered: () => void; edit: (text: string) => void };

export function History({ chosen, answered, edit }: Props) {
  // Each page but the first ends where the one before it began.
  const [ends, setEnds] = useState<string[]>([]);
  const path = `runs?${new URLSearchParams({ until: ends.at(-1) ?? "" })}`;
  const load = () => get<{ runs: Summary[]; more: boolean }>(path);
  const { value: page, error, reload } = useLoaded(path, load, { again: () => 2000 });
  const oldest = page?.more ? page.runs.at(-1) : undefined;
  const changed = () => {
    reload();
    answered();
  };
  return (
    <div class="split history">
      <nav class="pane scroll" aria-label="Past runs">
        <Trouble text={error} />
        {page?.runs.length === 0 && <Empty title="No runs yet" />}
        <ul class="runs">
          {page?.runs.map((run) => (
            <li key={run.run_id}>
              <a href={`#/runs/${run.run_id}`} aria-current={run.run_id === chosen}>
                <strong>{run.script}</strong>
                <Badge name={run.status} />
                <small>{moment(run.started)}</small>
                <small>{run.calls === 1 ? "1 call" : `${run.calls} calls`}</small>
              </a>
            </li>
          ))}
        </ul>
        <div class="pages">
          {ends.length > 0 && (
            <button type="button" onClick={() => setEnds(ends.slice(0, -1))}>
              Newer
            </button>
          )}
          {oldest && (
            <button type="button" onClick={() => setEnds([...ends, oldest.started])}>
              Older
            </button>
          )}
        </div>
      </nav>
      <section class="pane scroll" aria-label="The chosen run">
        {chosen ? (
          <RunView key={chosen} id={chosen} answered={changed} edit={edit} />
        ) : (
          <Empty title="Choose a run">
            The list has every run in this user's journal, also those of <code>effc run</code> and <code>effc mcp</code>
            .
          </Empty>
        )}
      </section>
    </div>
  );
}
