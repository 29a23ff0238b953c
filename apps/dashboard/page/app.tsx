import { useEffect, useState } from 'preact/hooks';
import type { FleetView } from '../src/watch/fleet.ts';
import { ApiError, listen, logIn } from './api.ts';
import { useAction, useLoad } from './hooks.ts';
import { Form } from './parts/controls.tsx';
import { Loading, Problems } from './parts/states.tsx';
import { useRoute } from './route.ts';
import { Shell } from './shell.tsx';

const RECONNECT_MS = 1000;

function Login({ problem, onDone }: { problem: string | undefined; onDone(): void }) {
  const { data } = useLoad(async (): Promise<{ hasPassword: boolean }> => (await fetch('login')).json(), null);
  const [password, setPassword] = useState('');
  const action = useAction();
  return (
    <main class="login">
      <Form class="card" onSubmit={() => action.run(() => logIn(password).then(onDone))}>
        <img src="icon.svg" alt="" width="44" height="44" />
        <h1>Log in to Cinnabar</h1>
        {data?.hasPassword === false && (
          <p class="muted">Open the link that the dashboard printed in its terminal or log. Each link works once.</p>
        )}
        {data?.hasPassword && (
          <>
            <input
              type="password"
              aria-label="Password"
              placeholder="Password"
              autocomplete="current-password"
              autofocus
              value={password}
              onInput={(event) => setPassword(event.currentTarget.value)}
            />
            <button type="submit" class="primary" disabled={action.isBusy}>
              Log in
            </button>
          </>
        )}
        <Problems of={[action.error ?? problem]} />
      </Form>
    </main>
  );
}

export function App() {
  const route = useRoute();
  const [fleet, setFleet] = useState<FleetView>();
  const [status, setStatus] = useState<'live' | 'lost' | 'logged-out'>('live');
  const watching = useAction();

  const watch = (linkToken?: string) =>
    watching.run(async (signal) => {
      let linkError: unknown;
      if (linkToken !== undefined) await logIn(linkToken).catch((error) => (linkError = error));
      while (!signal.aborted) {
        try {
          for await (const view of listen<FleetView>('watch', null, signal)) {
            setFleet(view);
            setStatus('live');
          }
        } catch (error) {
          if (error instanceof ApiError && error.status === 401) {
            setStatus('logged-out');
            if (linkError !== undefined) throw linkError;
            return;
          }
        }
        if (!signal.aborted) setStatus('lost');
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    });

  useEffect(() => {
    if (route.login === undefined) void watch();
    // A browser has six connections to a host, which tabs in the background must not use up.
    document.addEventListener('visibilitychange', () => (document.hidden ? watching.stop() : void watch()));
  }, []);
  useEffect(() => {
    if (route.login === undefined) return;
    location.replace('#');
    void watch(route.login);
  }, [route.login]);

  if (status === 'logged-out') return <Login problem={watching.error} onDone={() => void watch()} />;
  return fleet ? <Shell fleet={fleet} route={route} isLive={status === 'live'} /> : <Loading />;
}
