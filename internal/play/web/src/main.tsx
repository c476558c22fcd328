import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, type Question, type Setup, takeToken } from "./api";
import { Inbox } from "./approvals";
import { newEditor, replaceText } from "./code";
import { History } from "./history";
import { useKept, useLoaded, useRoute } from "./hooks";
import { Empty, Trouble } from "./parts";
import { Workbench } from "./workbench";

const example = `// The Host tab lists the effects that the contract allows.
data class Order(val item: String, val cents: Int)

fun total(orders: List<Order>) = orders.sumOf { it.cents }

fun main(): Int {
    val orders = listOf(
        Order("rope", 1250),
        Order("lamp", 3400),
    )
    for ((item, cents) in orders) println("$item: $cents")
    return total(orders)
}
`;

function Playground({ setup }: { setup: Setup }) {
  const [view = "", chosen] = useRoute();
  const [script, setScript] = useKept("script", example);
  const [editor] = useState(() => newEditor(script, setScript));
  const inbox = useLoaded("", () => get<Question[]>("pending"), { again: () => 1500 });
  const questions = inbox.value ?? [];
  useEffect(() => {
    document.title = questions.length > 0 ? `(${questions.length}) effc play` : "effc play";
  }, [questions.length]);
  const edit = (text: string) => {
    replaceText(editor, text);
    location.hash = "#/";
  };
  const place = (name: string) => ({ href: `#/${name}`, "aria-current": view === name && ("page" as const) });
  return (
    <>
      <header class="top">
        <h1>
          <img src="/assets/icon.svg" alt="" /> effc play
        </h1>
        <nav aria-label="Views">
          <a {...place("")}>Editor</a>
          <a {...place("approvals")}>
            Approvals {questions.length > 0 && <span class="count">{questions.length}</span>}
          </a>
          <a {...place("runs")}>Runs</a>
        </nav>
        <span class="quiet end contract">{setup.contract || "No contract: scripts may only print"}</span>
        <a class="quiet" href="/assets/licences.txt" target="_blank" rel="noopener">
          Licences
        </a>
      </header>
      <main>
        <Trouble text={inbox.error} />
        <Workbench setup={setup} editor={editor} script={script} shown={view === ""} answered={inbox.reload} />
        {view === "approvals" && inbox.value && <Inbox questions={questions} answered={inbox.reload} />}
        {view === "runs" && <History chosen={chosen} answered={inbox.reload} edit={edit} />}
      </main>
    </>
  );
}

function Page() {
  const { value: setup, error } = useLoaded("", () => get<Setup>("setup"));
  if (setup) return <Playground setup={setup} />;
  return <main>{error && <Empty title="The playground is locked">{error}</Empty>}</main>;
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
render(<Page />, document.getElementById("app") ?? document.body);
