import type { procedures } from '../src/api/index.ts';

type Procedures = typeof procedures;
export type Input<Name extends keyof Procedures> = Parameters<Procedures[Name]['run']>[1];
export type Output<Name extends keyof Procedures> = Awaited<ReturnType<Procedures[Name]['run']>>;
export type Call = <Name extends keyof Procedures>(name: Name, input: Input<Name>) => Promise<Output<Name>>;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function post(path: string, input: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${localStorage.getItem('session')}`, 'content-type': 'application/json' };
  const response = await fetch(path, { method: 'POST', headers, body: JSON.stringify(input), signal }).catch(() => {
    throw new Error('The dashboard does not answer.');
  });
  if (!response.ok) throw new ApiError((await response.json()).error, response.status);
  return response;
}

export function callerFor(siteId: number): Call {
  return async (name, input) => (await post(`api/${siteId}/${name}`, input)).json();
}

export async function* linesOf(stream: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<string> {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
  if (rest !== '') yield rest;
}

export async function* listen<Item>(path: string, input: unknown, signal: AbortSignal): AsyncGenerator<Item> {
  for await (const line of linesOf((await post(`api/${path}`, input, signal)).body!)) yield JSON.parse(line);
}

export async function logIn(secret: string): Promise<void> {
  localStorage.setItem('session', (await (await post('login', { secret })).json()).session);
}

export async function logOut(): Promise<void> {
  await post('api/logout', null);
  localStorage.removeItem('session');
  location.reload();
}
