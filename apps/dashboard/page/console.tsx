import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { CommandHelp } from '../src/api/catalogue.ts';
import type { ShownReply } from '../src/api/console.ts';
import { ApiError } from './api.ts';
import { fromText, show } from './bytes.ts';
import { plural } from './format.ts';
import { useAction, useCurrent, useLoad } from './hooks.ts';
import { Button, Form, nodeOptions, Select } from './parts/controls.tsx';
import { Empty } from './parts/states.tsx';
import { pickNode } from './topology/health.ts';

interface Exchange {
  readonly prompt: string;
  readonly line: string;
  readonly reply: ShownReply;
}

const MOST_EXCHANGES = 200;
const MOST_SUGGESTIONS = 8;

function textOf(reply: ShownReply): string {
  if ('text' in reply) {
    const text = show(reply.text, true);
    const rest = reply.omitted > 0 ? ` … and ${plural(reply.omitted, 'more byte')}` : '';
    if (reply.type === 'null') return '(nil)';
    // Text of several lines, such as INFO's, reads better as it is.
    if (reply.type === 'bulk' && !reply.text.includes('\n')) return `"${text}"${rest}`;
    return /^(bulk|status|verbatim)$/.test(reply.type)
      ? text.replaceAll('\\r\n', '\n') + rest
      : `(${reply.type}) ${text}`;
  }
  const width = String(reply.items.length).length + 2;
  const lines = reply.items.map(
    (item, at) => `${at + 1}) `.padStart(width) + textOf(item).replaceAll('\n', `\n${' '.repeat(width)}`),
  );
  if (reply.omitted > 0) lines.push(`… and ${plural(reply.omitted, 'more item')}`);
  return lines.join('\n') || '(empty)';
}

function promptOf({ node, db, isInTransaction }: { node: string; db: number; isInTransaction: boolean }): string {
  return `${node}${db === 0 ? '' : `[${db}]`}${isInTransaction ? '(TX)' : ''}>`;
}

function Help({ command: { name, syntax, summary } }: { command: CommandHelp }) {
  return (
    <>
      <span>
        <b>{name}</b> {syntax}
      </span>
      <small>{summary}</small>
    </>
  );
}

export function Console() {
  const { site, call } = useCurrent();
  const [id] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join());
  const [state, setState] = useState({ node: pickNode(site).address, db: site.db, isInTransaction: false });
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const [line, setLine] = useState('');
  /** How far back the arrow keys have gone in the history, and how far down the suggestions. */
  const [position, setPosition] = useState({ back: 0, down: 0 });
  const running = useAction();
  const log = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLInputElement>(null);
  const commands = useLoad(() => call('listCommands', { node: state.node }), state.node).data ?? [];
  useLayoutEffect(() => {
    log.current!.scrollTo(0, log.current!.scrollHeight);
    input.current!.focus();
  }, [exchanges]);

  const typed = line.trimStart().toUpperCase();
  const isSuggesting = typed !== '' && position.back === 0;
  const suggestions = commands
    .filter(({ name }) => isSuggesting && name.startsWith(typed))
    .sort((a, b) => a.name.length - b.name.length || a.name.localeCompare(b.name))
    .slice(0, MOST_SUGGESTIONS);
  const hint = suggestions.length === 0 && commands.find(({ name }) => typed.startsWith(`${name} `));

  const edit = (text: string, back = 0) => {
    setLine(text);
    setPosition({ back, down: 0 });
    input.current!.focus();
  };
  const run = async () => {
    edit('');
    const { reply, ...after } = await call('runCommand', { id, ...state, line: fromText(line) }).catch(
      (error: Error) => {
        const isLost = error instanceof ApiError && error.status === 404;
        const failure: ShownReply = { type: 'error', text: fromText(error.message), omitted: 0 };
        return { ...state, isInTransaction: state.isInTransaction && !isLost, reply: failure };
      },
    );
    setState(after);
    setExchanges((before) => [
      ...before.slice(1 - MOST_EXCHANGES),
      { prompt: promptOf({ ...state, node: after.node }), line, reply },
    ]);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const count = suggestions.length;
    if (event.key === 'Tab' && !event.shiftKey && count > 0) edit(`${suggestions[position.down]!.name} `);
    else if (event.key === 'Escape') input.current!.blur();
    else if (step === undefined) return;
    else if (count > 0) setPosition({ back: 0, down: (position.down + step + count) % count });
    else {
      const back = Math.min(exchanges.length, Math.max(0, position.back - step));
      edit(exchanges[exchanges.length - back]?.line ?? '', back);
    }
    event.preventDefault();
  };
  const transcript = useMemo(
    () =>
      exchanges.map((exchange, at) => (
        <div key={at}>
          <p>
            <span class="muted">{exchange.prompt}</span> <b>{exchange.line}</b>
          </p>
          <pre class={exchange.reply.type === 'error' ? 'bad' : ''}>{textOf(exchange.reply)}</pre>
        </div>
      )),
    [exchanges],
  );
  return (
    <>
      <div class="row">
        <Select
          label="Node"
          value={state.node}
          options={nodeOptions(site.nodes)}
          onChange={(node) => setState({ node, db: 0, isInTransaction: false })}
        />
        <span class="spacer" />
        <Button onClick={() => setExchanges([])}>Clear</Button>
      </div>
      <section class="card console">
        <div ref={log} class="log" role="log">
          {exchanges.length === 0 && (
            <Empty icon="console" title="Type a command">
              <p>
                <kbd>Tab</kbd> completes it, and <kbd>↑</kbd> brings back earlier ones. In a cluster it goes to the node
                that has the key.
              </p>
            </Empty>
          )}
          {transcript}
        </div>
        <div class="suggestions">
          {suggestions.map((command, at) => (
            <button
              key={command.name}
              type="button"
              tabIndex={-1}
              aria-current={at === position.down}
              onClick={() => edit(`${command.name} `)}
            >
              <Help command={command} />
            </button>
          ))}
          {hint && (
            <div>
              <Help command={hint} />
            </div>
          )}
        </div>
        <Form onSubmit={() => typed !== '' && !running.isBusy && running.run(run)}>
          <span class="muted">{running.isBusy ? 'Waiting…' : promptOf(state)}</span>
          <input
            ref={input}
            aria-label="Command"
            spellcheck={false}
            autocomplete="off"
            value={line}
            onInput={(event) => edit(event.currentTarget.value)}
            onKeyDown={onKeyDown}
          />
        </Form>
      </section>
    </>
  );
}
