// The server's answers, and the one way to ask for them.

export type Setup = { contract: string; allowed: string[]; declarations: string };

/** Offsets count bytes of UTF-8. */
export type Range = { start: { offset: number }; end: { offset: number } };

export type Diagnostic = {
  severity: "error" | "warning";
  line?: number;
  column?: number;
  range?: Range;
  message: string;
  notes?: string[];
  hint?: string;
  edits?: { range: Range; new_text: string }[];
};

export type Choice = { text: string; kind: string; about?: string; import?: string; import_at?: number };

export type Completions = { from: number; to: number; choices: Choice[] };

export type Flow = { operation: string; line: number; from?: Record<string, string[]>; after?: string[] };

export type Report = {
  effects: string[] | null;
  unused: string[] | null;
  conditions?: Record<string, string[]>;
  results?: string[];
  flows?: Flow[];
  functions?: { name: string; line: number; type: string; row: string }[];
  diagnostics: Diagnostic[];
  budget: { fuel: number; memory: number; wall_ns: number; output: number; calls: number };
};

export type Question = {
  id: string;
  needs: "approval" | "settlement";
  operation: string;
  args: string;
  line: number;
  labels?: string[];
  expires?: string;
  run_id: string;
  script: string;
  by: string;
  final: boolean;
};

export type Ending = { status: string; output: string; result: string; error: string };

export type Spending = { name: string; used: number; limit: number; exhausted: boolean };

/** Times are microseconds since the run started. */
export type Step = {
  kind: string;
  start: number;
  end: number;
  title: string;
  line: number;
  marks: { name: string; by?: string }[];
  value: string;
  answer: string;
};

export type Timeline = { steps: Step[]; from: number; page_size: number; total: number; length: number };

export type Run = Ending & {
  run_id: string;
  started: string;
  script: string;
  by: string;
  contract: string;
  parent: string;
  erased: boolean;
  here: boolean;
  resumable: boolean;
  labels: string[] | null;
  pending: Question[];
  budgets: Spending[];
  timeline: Timeline;
};

export type Summary = { run_id: string; started: string; status: string; script: string; calls: number };

export type SourceFile = { name: string; text: string };

/** The token comes after the #, which browsers never send. It is kept for this tab and port, and not in the history. */
export function takeToken(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given !== null) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return given !== null;
}

async function ask<T>(path: string, request: RequestInit): Promise<T> {
  const token = sessionStorage.getItem("token") ?? "";
  const response = await fetch(`/api/${path}`, { ...request, headers: { Authorization: `Bearer ${token}` } }).catch(
    () => Promise.reject(new Error("The server does not answer. Is effc play still running?")),
  );
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const get = <T>(path: string) => ask<T>(path, {});

export const post = <T>(path: string, body: object = {}) =>
  ask<T>(path, { method: "POST", body: JSON.stringify(body) });

export const runPath = (id: string) => `runs/${encodeURIComponent(id)}`;
