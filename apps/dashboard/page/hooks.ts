import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { SiteView } from '../src/watch/site.ts';
import type { Call } from './api.ts';
import type { Route } from './route.ts';

interface Current {
  readonly site: SiteView;
  readonly isReadOnly: boolean;
  readonly route: Route;
  readonly call: Call;
}

export const CurrentContext = createContext<Current | undefined>(undefined);

export function useCurrent(): Current {
  return useContext(CurrentContext)!;
}

export interface Loaded<Data> {
  readonly data: Data | undefined;
  readonly error: string | undefined;
  reload(): void;
}

/** Loads whenever `subject` changes, and again after each `everyMs`. Data of another subject is never returned. */
export function useLoad<Data>(load: () => Promise<Data>, subject: unknown, everyMs?: number): Loaded<Data> {
  const id = JSON.stringify([subject]);
  const [state, setState] = useState<{ id?: string; data?: Data; error?: string }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const settle = (outcome: typeof state) => {
      if (!isWanted) return;
      setState({ id, ...outcome });
      if (everyMs !== undefined) timer = window.setTimeout(reload, everyMs);
    };
    load().then(
      (data) => settle({ data }),
      (error: Error) => settle({ error: error.message }),
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [id, round]);
  const { data, error } = state.id === id ? state : { data: undefined, error: undefined };
  return { data, error, reload };
}

/** Work that the user starts. Its signal aborts on `stop`, on the next `run`, and when the component goes. */
export function useAction() {
  const [latest] = useState({ stopper: new AbortController() });
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  useEffect(() => () => latest.stopper.abort(), []);
  const run = async (work: (signal: AbortSignal) => unknown): Promise<void> => {
    latest.stopper.abort();
    const stopper = new AbortController();
    latest.stopper = stopper;
    setState({ isBusy: true });
    let error: string | undefined;
    try {
      await work(stopper.signal);
    } catch (cause) {
      if (!stopper.signal.aborted) error = (cause as Error).message;
    }
    if (latest.stopper === stopper) setState({ isBusy: false, error });
  };
  return { ...state, run, stop: () => latest.stopper.abort() };
}

/** A key that is pressed outside any field or dialog. */
export function useShortcut(onKey: (key: string) => (() => void) | undefined | false): void {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).closest('input, textarea, select, dialog') !== null;
      const action = !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey && onKey(event.key);
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  });
}
