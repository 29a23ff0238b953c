import { matchesGlob } from '@cinnabar/bytes';
import { type Call, ReplyError, subcommandSyntaxError } from '@cinnabar/kernel';
import { type ReplyValue, Status, writeValue } from '@cinnabar/resp';
import { busyError } from '../runner.ts';
import { command, isFlushSyntax, keyCountOf, runningCommands } from '../running-commands.ts';
import { Scripting } from '../scripting.ts';
import type { Libraries } from './libraries.ts';
import type { Library } from './library.ts';

/** Nobody can be served, or kill it, while a library loads. */
const LOAD_LIMIT_MS = 500;
const BAD_KEY_COUNT = new ReplyError('ERR Bad number of keys provided');
export const TO_ALL_SHARDS = ['request_policy:all_shards', 'response_policy:all_succeeded'];

/** Makes a change to the libraries, and counts it so that it is saved and replicated. */
export function change<Result>(
  { kernel, client }: Call,
  make: (libraries: Libraries, limitMs: number) => Result,
): Result {
  const result = make(kernel.get(Scripting).libraries, client.isReplaying ? 0 : LOAD_LIMIT_MS);
  kernel.effects.changeCount++;
  return result;
}

const fcalls = runningCommands({
  name: 'fcall',
  subject: 'a function',
  argument: 'function',
  flagsOf: ({ libraries }, args) => libraries.findFunction(args.at(1).toString())?.commandFlags,
  run(call, scripting, isReadOnly) {
    const script = scripting.libraries.findFunction(call.args.text(1));
    if (script === undefined) throw new ReplyError('ERR Function not found');
    return scripting.runner.run(call, script, keyCountOf(call.args, BAD_KEY_COUNT), isReadOnly);
  },
});

const container = command({ name: 'function', summary: 'Manages libraries of Lua functions.', arity: -2 });

const load = command({
  name: 'function|load',
  summary: 'Adds a library, and returns its name.',
  syntax: '[REPLACE] function-code',
  arity: -3,
  flags: ['write', 'denyoom', 'noscript'],
  tips: TO_ALL_SHARDS,
  run(call) {
    const { args, reply } = call;
    for (let i = 2; i < args.count - 1; i++) {
      if (!args.is(i, 'replace')) throw new ReplyError(`ERR Unknown option given: ${args.excerpt(i)}`);
    }
    const source = args.text(args.count - 1);
    reply.bulkText(change(call, (libraries, limitMs) => libraries.load(source, args.count > 3, limitMs)));
  },
});

const remove = command({
  name: 'function|delete',
  summary: 'Removes a library.',
  syntax: 'library-name',
  arity: 3,
  flags: ['write', 'noscript'],
  tips: TO_ALL_SHARDS,
  run(call) {
    change(call, (libraries) => {
      if (!libraries.delete(call.args.text(2))) throw new ReplyError('ERR Library not found');
    });
    call.reply.ok();
  },
});

const flush = command({
  name: 'function|flush',
  summary: 'Removes every library.',
  syntax: '[ASYNC|SYNC]',
  arity: -2,
  flags: ['write', 'noscript'],
  tips: TO_ALL_SHARDS,
  run(call) {
    if (call.args.count > 3) throw subcommandSyntaxError(call);
    if (!isFlushSyntax(call.args)) throw new ReplyError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
    change(call, (libraries) => libraries.clear());
    call.reply.ok();
  },
});

function describe({ name, functions, source }: Library, withCode: boolean): ReplyValue {
  return {
    library_name: name,
    engine: 'LUA',
    functions: [...functions.values()].map(({ script, description = null }) => ({
      name: script.name,
      description,
      flags: new Set(script.flags!.map((flag) => new Status(flag))),
    })),
    library_code: withCode ? source : undefined,
  };
}

const list = command({
  name: 'function|list',
  summary: 'Describes the libraries and their functions.',
  syntax: '[LIBRARYNAME library-name-pattern] [WITHCODE]',
  arity: -2,
  flags: ['noscript'],
  tips: ['nondeterministic_output_order'],
  run({ args, kernel, reply }) {
    let withCode = false;
    let pattern: string | undefined;
    for (let i = 2; i < args.count; i++) {
      if (!withCode && args.is(i, 'withcode')) withCode = true;
      else if (pattern !== undefined || !args.is(i, 'libraryname'))
        throw new ReplyError(`ERR Unknown argument ${args.excerpt(i)}`);
      else if (++i === args.count) throw new ReplyError('ERR library name argument was not given');
      else pattern = args.text(i);
    }
    const matching = kernel
      .get(Scripting)
      .libraries.all()
      .filter(({ name }) => pattern === undefined || matchesGlob(pattern, name, true));
    writeValue(
      reply,
      matching.map((library) => describe(library, withCode)),
    );
  },
});

const stats = command({
  name: 'function|stats',
  summary: 'Describes the running function, and counts the libraries.',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['nondeterministic_output', 'request_policy:all_shards', 'response_policy:special'],
  run({ kernel, reply }) {
    const scripting = kernel.get(Scripting);
    const { running, libraries } = scripting;
    if (running?.kind === 'eval') throw busyError(running);
    const runner = running && scripting.runner;
    writeValue(reply, {
      running_script: runner
        ? { name: running.name, command: runner.call.args.texts(0), duration_ms: Math.floor(runner.elapsedMs) }
        : null,
      engines: { LUA: { libraries_count: libraries.size, functions_count: libraries.functionCount } },
    });
  },
});

const kill = command({
  name: 'function|kill',
  summary: 'Stops the running function, unless it has written.',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
  run({ kernel, reply }) {
    kernel.get(Scripting).kill('function');
    reply.ok();
  },
});

export const functionCommands = [...fcalls, container, load, remove, flush, list, stats, kill];
