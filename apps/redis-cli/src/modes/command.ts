/** One command from the arguments, or one script from a file. */
import type { RespClient } from '@cinnabar/net';
import type { Context } from '../connect.ts';
import { Failure, readNamedFile } from '../failure.ts';
import { loadCatalogue } from '../help/catalogue.ts';
import { asksForHelp, formatHelp } from '../help/help.ts';
import { type CommandWord, Session } from '../session.ts';
import { Shell } from '../shell/shell.ts';
import { openStandardInput } from '../standard-input.ts';
import { unquote } from '../text.ts';

const DEBUGGER_WELCOME = `Lua debugging session started, please use:
quit    -- End the session.
restart -- Restart the script in debug mode again.
help    -- Show Lua script debugging commands.
`;

async function readInput(): Promise<Buffer> {
  return Buffer.concat(await openStandardInput().toArray());
}

async function commandWords({ options, output }: Context): Promise<CommandWord[]> {
  const words: (CommandWord | undefined)[] = options.hasQuotedInput ? options.words.map(unquote) : [...options.words];
  if (!words.every((word) => word !== undefined)) {
    output.line('Invalid quoted string');
    throw new Failure();
  }
  if (options.readsLastWord) words.push(await readInput());
  if (options.inputTag !== undefined) {
    const at = words.indexOf(options.inputTag);
    if (at < 0) throw new Failure('Using -X option but stdin tag not match.');
    words[at] = await readInput();
  }
  return words;
}

export async function runCommand(context: Context): Promise<void> {
  const { options, output } = context;
  const session = new Session(context, false);
  if (asksForHelp(options.words)) {
    const client = await session.connect().catch(() => undefined);
    return output.write(formatHelp(await loadCatalogue(client), options.words.slice(1)));
  }
  await session.run(await commandWords(context), options.repeat);
  if (session.stream !== undefined) throw await session.client!.closed;
}

function evalWords({ options: { words, modeArgument } }: Context): CommandWord[] {
  const comma = words.indexOf(',');
  const keyCount = comma < 0 ? words.length : comma;
  return ['EVAL', readNamedFile(modeArgument), String(keyCount), ...words.filter((_, at) => at !== comma)];
}

/** Unlike a command, a script is not run as another user or in another database than was asked for. */
async function connectForScript(session: Session): Promise<RespClient> {
  const client = await session.connect();
  if (!session.isFullyGreeted) throw new Failure();
  return client;
}

export async function runScript(context: Context): Promise<void> {
  const { options, output } = context;
  const session = new Session(context, options.debugMode !== undefined);
  if (options.debugMode === undefined) {
    await connectForScript(session);
    return session.run(evalWords(context), options.repeat);
  }
  const shell = new Shell(session);
  for (;;) {
    const client = await connectForScript(session);
    output.line(DEBUGGER_WELCOME);
    // Read again at each restart, so that the file can be edited between runs.
    const words = evalWords(context);
    await client.call('SCRIPT', 'DEBUG', options.debugMode);
    options.format = 'raw';
    session.debugging = 'armed';
    await session.run(words, 1);
    if (!session.isDebugging) return output.line("Eval debugging session can't start");
    if ((await shell.run()) === 'quit') return;
    output.line();
  }
}
