import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { type Argument, eventually, executable, temporaryFolder } from './index.ts';

/** Starts cinnabar-dashboard on a free port for the running test. */
export async function launchDashboard(args: readonly Argument[], env: NodeJS.ProcessEnv = {}) {
  const words = ['--port', 0, '--dir', temporaryFolder(), ...args].map(String);
  const child = spawn(executable('cinnabar', 'cinnabar-dashboard'), words, { env: { ...process.env, ...env } });
  const exited = once(child, 'close');
  const stop = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => void (await stop('SIGKILL')));
  let log = '';
  for (const output of [child.stdout, child.stderr]) output.on('data', (chunk) => (log += chunk));
  const url = await eventually(() => /is at (\S+)/.exec(log)?.[1] ?? false);
  const usedLinks = new Set<string>();

  const post = (path: string, body: unknown, session?: string) =>
    fetch(url + path, { method: 'POST', headers: { authorization: `Bearer ${session}` }, body: JSON.stringify(body) });

  /** A link that has not been handed out before. */
  async function newLink(): Promise<string> {
    const link = await eventually(() => log.match(/\S+#login=\S+/g)?.find((one) => !usedLinks.has(one)) ?? false);
    usedLinks.add(link);
    return link;
  }

  /** Logs in, and waits for the first look at each deployment. `call` goes to the first, and rejects as a client would. */
  async function logIn(password?: string) {
    const secret = password ?? (await newLink()).split('#login=')[1];
    const { session } = (await (await post('login', { secret })).json()) as { session: string };
    const request = async (path: string, input: unknown) => {
      const response = await post(`api/${path}`, input, session);
      if (!response.ok) throw new Error(`${response.status} ${((await response.json()) as { error: string }).error}`);
      return response;
    };
    /** Gives an array that grows as lines come. */
    const listen = async <Item>(path: string, input?: unknown): Promise<Item[]> => {
      const items: Item[] = [];
      const lines = createInterface(Readable.fromWeb((await request(path, input)).body!));
      lines.on('line', (line) => items.push(JSON.parse(line))).on('error', () => {});
      return items;
    };
    const views = await listen<{ sites: { nodes: unknown[] }[] }>('watch');
    await eventually(() => views.at(-1)!.sites.every(({ nodes }) => nodes.length > 0));
    return {
      session,
      listen,
      sites: () => views.at(-1)!.sites,
      call: async (name: string, input: object = {}) => (await request(`0/${name}`, input)).json(),
    };
  }

  return { url, log: () => log, post, newLink, logIn, stop };
}
