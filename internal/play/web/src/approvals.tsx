// The calls that wait for a person.
import { useState } from "preact/hooks";
import { get, post, type Question, runPath, type SourceFile } from "./api";
import { Code } from "./code";
import { useAction, useLoaded } from "./hooks";
import { Badge, Empty, Trouble } from "./parts";
import { moment } from "./units";

export function Inbox({ questions, answered }: { questions: Question[]; answered: () => void }) {
  // Leaving the list keeps a second click from landing on the next question.
  const follow = (question: Question) => {
    answered();
    location.hash = `#/runs/${question.run_id}`;
  };
  return (
    <div class="scroll">
      <div class="stack narrow">
        {questions.length === 0 && (
          <Empty title="Nothing waits for you">
            Calls that need approval appear here, also those of <code>effc run</code> and <code>effc mcp</code>.
          </Empty>
        )}
        {questions.map((question) => (
          <QuestionCard key={question.id} question={question} inInbox answered={() => follow(question)} />
        ))}
      </div>
    </div>
  );
}

type CardProps = { question: Question; inInbox?: boolean; answered: () => void };

export function QuestionCard({ question, inInbox, answered }: CardProps) {
  const [result, setResult] = useState("");
  const action = useAction();
  const act = (path: string, body?: object) =>
    action.run(async () => {
      const trouble = await post<string | null>(path, body);
      if (trouble) alert(trouble); // the card is about to go
      answered();
    });
  const choice = (label: string, answer: string, look = "") => (
    <button
      type="button"
      class={look}
      aria-disabled={action.busy}
      onClick={(event) => event.detail < 2 && act(`pending/${question.id}`, { answer, result })}
    >
      {label}
    </button>
  );
  const expired = question.expires !== undefined && new Date(question.expires) < new Date();
  return (
    <article class="question" aria-label={`${question.operation} needs ${question.needs}`}>
      <header>
        <h2>
          <code>{question.operation}</code>
          {question.needs === "approval" ? " needs your approval" : ": did it take effect?"}
        </h2>
        {question.labels?.map((label) => (
          <span class="badge held" key={label}>
            may depend on {label} data
          </span>
        ))}
      </header>
      <p class="quiet">
        Line {question.line} of{" "}
        {inInbox ? <a href={`#/runs/${question.run_id}`}>{question.script}</a> : question.script}, run by {question.by}.
        {question.expires && ` Open until ${moment(question.expires)}.`}
      </p>
      <pre class="arguments">{question.args}</pre>
      {inInbox && <Script id={question.run_id} markedLine={question.line} />}
      <Trouble text={action.error} />
      {question.needs === "approval" ? (
        <footer>
          {expired ? (
            <button type="button" class="primary" onClick={() => act(`${runPath(question.run_id)}/resume`)}>
              Ask again
            </button>
          ) : (
            choice("Approve", "approve", "primary")
          )}
          {choice("Deny", "deny")}
          {expired && <Badge name="expired" />}
        </footer>
      ) : (
        <footer>
          {choice("It did", "completed")}
          {!question.final && (
            <input
              aria-label="What it returned, as JSON"
              placeholder="What it returned, as JSON"
              value={result}
              onInput={(event) => setResult(event.currentTarget.value)}
            />
          )}
          {choice("It did not", "failed")}
          {!question.final && choice("It did not; try again", "retry")}
        </footer>
      )}
    </article>
  );
}

type ScriptProps = { id: string; markedLine?: number; edit?: (text: string) => void };

/** The script of a run, which is fetched once someone opens it. */
export function Script(props: ScriptProps) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Script</summary>
      {open && <Files {...props} />}
    </details>
  );
}

function Files({ id, markedLine, edit }: ScriptProps) {
  const { value: files = [], error } = useLoaded(id, () => get<SourceFile[]>(`${runPath(id)}/script`));
  return (
    <div class="files">
      <Trouble text={error} />
      {files.map(({ name, text }) => (
        <>
          {files.length > 1 && <code>{name}</code>}
          <Code text={text} label={name} markedLine={files.length === 1 ? markedLine : 0} />
        </>
      ))}
      {edit && files.length > 0 && (
        <button type="button" onClick={() => edit(files.map(({ text }) => text).join("\n"))}>
          Copy to the editor
        </button>
      )}
    </div>
  );
}
