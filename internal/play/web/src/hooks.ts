import { useEffect, useRef, useState } from "preact/hooks";

export type Loaded<T> = { value?: T; error?: string; reload: () => void };

type Schedule<T> = {
  /** Milliseconds before the first request, so that a burst of changes makes one. */
  delay?: number;
  /** Milliseconds until the next request, or nothing if the value is final. */
  again?: (value: T | undefined) => number | undefined;
};

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Loads a value whenever the key changes. The last value stays meanwhile, and a late answer is dropped. */
export function useLoaded<T>(key: string, load: () => Promise<T>, schedule: Schedule<T> = {}): Loaded<T> {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  const [reloads, setReloads] = useState(0);
  useEffect(() => {
    let current = true;
    const attempt = async () => {
      const next: typeof state = await load().then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      if (!current) return;
      setState(next);
      const pause = schedule.again?.(next.value);
      if (pause !== undefined) timer = setTimeout(attempt, pause);
    };
    let timer = setTimeout(attempt, schedule.delay);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, reloads]);
  return { ...state, reload: () => setReloads((count) => count + 1) };
}

export type Action = { busy: boolean; error?: string; run: (work: () => Promise<unknown>) => Promise<void> };

/** Does one thing at a time that a button asks for, and keeps its error. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const working = useRef(false);
  const run = async (work: () => Promise<unknown>) => {
    if (working.current) return;
    working.current = true;
    setState({ busy: true });
    const error = await work().then(() => undefined, messageOf);
    working.current = false;
    setState({ busy: false, error });
  };
  return { ...state, run };
}

/** A text that outlasts a reload of the tab, unless it is too large for the browser to keep. */
export function useKept(name: string, first: string): [string, (text: string) => void] {
  const [text, setText] = useState(sessionStorage.getItem(name) ?? first);
  const keep = (changed: string) => {
    setText(changed);
    try {
      sessionStorage.setItem(name, changed);
    } catch {
      sessionStorage.removeItem(name);
    }
  };
  return [text, keep];
}

/** The parts of the address after "#/". */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash.split("/").slice(1);
}
