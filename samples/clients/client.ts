// A client of `effc serve`. It needs the packages lossless-json and eventsource-parser.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { isInteger, isSafeNumber, parse, stringify } from "lossless-json";

export type Pending = { id: string; operation: string; args: Record<string, unknown> | null };

export type Run = {
  run_id: string;
  status: string;
  result: unknown;
  output: string;
  error: string | null;
  pending: Pending[];
};

type Reason = { code: string; error: string };

/** The server did not carry out a request. A script that fails is not this, but a Run with another status. */
export class Refused extends Error {
  readonly code: string;

  constructor({ code, error }: Reason) {
    super(error);
    this.code = code;
  }
}

const attempts = 5;
const waitSeconds = 30;

/** JSON.parse would round an integer above 2^53. Here it becomes a bigint. */
const decode = <T>(text: string) =>
  parse(text, null, (digits) => (isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits))) as T;

const goesOn = (run: Run) => run.status === "queued" || run.status === "running";

export class Client {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  /** Queues a run. The key makes it safe to send the request again. */
  submit(script: string, input?: Record<string, unknown>, wait = 0): Promise<Run> {
    return this.ask("POST", `/v1/runs?wait=${wait}`, { script, input }, { "Idempotency-Key": randomUUID() });
  }

  /** Runs a script until it ends, or waits for a person. */
  async run(script: string, input?: Record<string, unknown>): Promise<Run> {
    const run = await this.submit(script, input, waitSeconds);
    return goesOn(run) ? this.wait(run.run_id) : run;
  }

  async wait(id: string): Promise<Run> {
    for (;;) {
      const run = await this.ask<Run>("GET", `/v1/runs/${id}?wait=${waitSeconds}`);
      if (!goesOn(run)) return run;
    }
  }

  /** Passes on a run's output as it comes, and each part once, even if the connection breaks. */
  async follow(id: string, show: (text: string) => void): Promise<Run> {
    for (let offset = "0"; ; await sleep(1000)) {
      const response = await this.open("GET", `/v1/runs/${id}/output`, undefined, { "Last-Event-ID": offset });
      for await (const { id = offset, event, data } of events(response)) {
        offset = id;
        if (event === "end") return decode(data);
        if (event === "error") throw new Refused(decode(data));
        show(decode<{ text: string }>(data).text);
      }
    }
  }

  async pending(): Promise<Pending[]> {
    return (await this.ask<{ pending: Pending[] }>("GET", "/v1/pending")).pending;
  }

  async approve(pendingID: string): Promise<void> {
    await this.ask("POST", `/v1/pending/${pendingID}/approve`);
  }

  async ask<T>(method: string, path: string, body?: object, headers = {}): Promise<T> {
    return decode(await (await this.open(method, path, body, headers)).text());
  }

  /** Tries again when the server says so, or cannot be reached. */
  private async open(method: string, path: string, body: object | undefined, own: object): Promise<Response> {
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json", ...own };
    for (let attempt = 1; ; attempt++) {
      const response = await fetch(new URL(path, this.url), { method, headers, body: stringify(body) }).catch(
        (error) => {
          if (attempt === attempts) throw error;
        },
      );
      if (response?.ok) return response;
      const seconds = response ? response.headers.get("Retry-After") : attempt;
      if (response && (seconds === null || attempt === attempts)) throw new Refused(decode(await response.text()));
      await response?.body?.cancel();
      await sleep(1000 * Number(seconds));
    }
  }
}

/** Reads events until the stream ends or breaks. */
async function* events({ body }: Response) {
  try {
    yield* body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ?? [];
  } catch {
    return;
  }
}
