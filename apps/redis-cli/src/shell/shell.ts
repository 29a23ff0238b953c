/** Reads commands a line at a time, from a terminal or a pipe. */
import { isatty } from 'node:tty';
import { decodeUtf8, encodeUtf8, formatFixed, splitArguments } from '@cinnabar/bytes';
import type { Context } from '../connect.ts';
import { explain } from '../failure.ts';
import { type Catalogue, loadCatalogue } from '../help/catalogue.ts';
import { asksForHelp, complete, formatHelp } from '../help/help.ts';
import { hintFor } from '../help/hints.ts';
import { parsePort } from '../options.ts';
import { Session } from '../session.ts';
import { readPreferences } from './dotfiles.ts';
import { type Input, PipedInput } from './input.ts';
import { Terminal } from './terminal.ts';

const SLOW_COMMAND_MS = 500;
const READING = 'Reading messages... (press Ctrl-C to quit or any key to type command)\r';
const ERASE_LINE = '\x1b[K';
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

type Ending = 'quit' | 'restart';

export class Shell {
  private readonly session: Session;
  private readonly context: Context;
  private readonly terminal: Terminal | undefined;
  private readonly input: Input;
  private catalogue: Catalogue | undefined;
  private showsHints = true;
  /** Set while messages or MONITOR's lines are being shown. */
  private stopWatching: (() => void) | undefined;

  constructor(session: Session) {
    this.session = session;
    this.context = session.context;
    process.on('SIGINT', () => this.interrupt());
    if (isatty(0)) {
      this.terminal = new Terminal({
        hint: (line) => (this.showsHints && !session.isDebugging ? hintFor(this.catalogue ?? [], line) : ''),
        complete: (line) => complete(this.catalogue ?? [], line),
        interrupt: () => this.interrupt(),
      });
      for (const line of readPreferences())
        this.setPreference(splitArguments(encodeUtf8(line)) ?? [line], '.redisclirc: ');
    }
    this.input = this.terminal ?? new PipedInput();
  }

  async run(): Promise<Ending> {
    const { session, terminal } = this;
    const { output } = this.context;
    for (;;) {
      if (terminal !== undefined) {
        if (!session.isDebugging) await this.loadCatalogue();
        output.flush();
        // Messages wait while a line is being typed.
        session.client?.socket.pause();
      }
      const line = await this.input.read(decodeUtf8(this.prompt()));
      session.client?.socket.resume();
      if (line === undefined) return 'quit';
      try {
        const ending = await this.runLine(line);
        if (ending !== undefined) return ending;
      } catch (error) {
        output.warn(explain(error));
      }
      if (session.stream !== undefined) await this.watch();
    }
  }

  private prompt(): string {
    const { client, database, isInTransaction, stream, isDebugging } = this.session;
    const { socket, host, port } = this.context.options;
    if (client === undefined) return 'not connected> ';
    if (isDebugging) return 'lua debugger> ';
    const address = socket === undefined ? `${host.includes(':') ? `[${host}]` : host}:${port}` : `redis ${socket}`;
    const state = `${isInTransaction ? '(TX)' : ''}${stream === 'messages' ? '(subscribed mode)' : ''}`;
    return `${address}${database === 0 ? '' : `[${database}]`}${state}> `;
  }

  private async runLine(line: string): Promise<Ending | undefined> {
    const { options, output } = this.context;
    // The debugger's `eval` takes the rest of the line as Lua.
    const words = (this.session.isDebugging && /^(e|eval) (.*)/s.exec(line)?.slice(1)) || splitArguments(line);
    const name = words?.[0]?.toLowerCase();
    if (words === undefined) output.line('Invalid argument(s)');
    else if (name === undefined) return undefined;
    else if (name === 'quit' || name === 'exit') return 'quit';
    else if (name === 'restart' && options.mode === 'eval') return 'restart';
    else if (name === 'restart') output.line("Use 'restart' only in Lua debugging mode.");
    else if (name.startsWith(':')) this.setPreference(words, '');
    else if (name === 'clear' && words.length === 1) output.write(CLEAR_SCREEN);
    else if (name === 'connect' && words.length === 3) await this.changeServer(words[1]!, words[2]!);
    else if (asksForHelp(words) && !this.session.isDebugging) {
      output.write(formatHelp(await this.loadCatalogue(), words.slice(1)));
    } else if (words.length === 1 || !/^[-+]?\d+$/.test(name)) await this.runCommand(words, 1);
    else if (Number(name) > 0 && Number.isSafeInteger(Number(name)))
      await this.runCommand(words.slice(1), Number(name));
    else output.line('Invalid redis-cli repeat command option value.');
    return undefined;
  }

  /** Leaves the old server even if the port is mistyped, as the lines that follow are not meant for it. */
  private async changeServer(host: string, port: string): Promise<void> {
    const { options } = this.context;
    this.session.disconnect();
    this.catalogue = undefined;
    Object.assign(options, { host, port: 0, socket: undefined });
    options.port = parsePort(port);
    await this.session.connect();
  }

  private async runCommand(words: readonly string[], repeat: number): Promise<void> {
    const { options, output } = this.context;
    const wasDebugging = this.session.isDebugging;
    const start = performance.now();
    await this.session.run(words, repeat);
    const tookMs = performance.now() - start;
    if (wasDebugging && !this.session.isDebugging) {
      const isRolledBack = options.debugMode !== 'sync';
      output.line(`\n(Lua debugging session ended${isRolledBack ? ' -- dataset changes rolled back' : ''})\n`);
      // The server hangs up after a debugging session.
      await this.session.connect();
    }
    if (tookMs >= SLOW_COMMAND_MS && options.format === 'standard') output.line(`(${formatFixed(tookMs / 1000, 2)}s)`);
  }

  private async loadCatalogue(): Promise<Catalogue> {
    const { client, isInTransaction, stream } = this.session;
    this.catalogue ??= await loadCatalogue(isInTransaction || stream !== undefined ? undefined : client);
    return this.catalogue;
  }

  private setPreference([command, name]: readonly string[], source: string): void {
    const { output } = this.context;
    if (command!.toLowerCase() !== ':set' || name === undefined) {
      output.line(`${source}unknown redis-cli internal command '${command}'`);
    } else if (/^(no)?hints$/i.test(name)) this.showsHints = name.toLowerCase() === 'hints';
    else output.line(`${source}unknown redis-cli preference '${name}'`);
  }

  /** Shows what the server sends until Ctrl-C, which starts a new connection, or until a subscriber types something. */
  private async watch(): Promise<void> {
    const { session } = this;
    const { options, output } = this.context;
    const isSubscriber = session.stream === 'messages';
    const hasBanner = isSubscriber && options.format !== 'raw' && output.isTerminal;
    const banner = hasBanner ? (output.hasColour ? `\x1b[1;90m${READING}\x1b[0m` : READING) : '';
    const erase = hasBanner ? ERASE_LINE : '';
    const { aroundUnasked } = session;
    session.aroundUnasked = { before: erase, after: banner };
    output.write(banner);
    const outcome = await new Promise<Error | 'interrupted' | 'input'>((resolve) => {
      this.stopWatching = () => resolve('interrupted');
      void session.client!.closed.then(resolve);
      if (isSubscriber) void this.input.whenReady().then(() => resolve('input'));
    });
    this.stopWatching = undefined;
    session.aroundUnasked = aroundUnasked;
    output.write(erase);
    if (outcome instanceof Error) throw outcome;
    if (outcome === 'interrupted') await connectOrWarn(session);
  }

  private interrupt(): void {
    if (this.stopWatching !== undefined) this.stopWatching();
    else if (!this.terminal?.discardLine()) {
      if (this.terminal !== undefined) this.context.output.line();
      this.context.output.flush();
      process.exit(1);
    }
  }
}

async function connectOrWarn(session: Session): Promise<void> {
  await session.connect().catch((error: unknown) => session.context.output.warn(explain(error)));
}

export async function runShell(context: Context): Promise<void> {
  const session = new Session(context, true);
  await connectOrWarn(session);
  await new Shell(session).run();
}
