import { type Arguments, type Flag, keywords, ReplyError } from '@cinnabar/kernel';
import { debugScript } from './debugger/start.ts';
import { commandFlagsFor, readScriptHeader } from './flags.ts';
import { command, isFlushSyntax, keyCountOf, runningCommands } from './running-commands.ts';
import { SHA_LENGTH } from './script-cache.ts';
import { Scripting } from './scripting.ts';

const NO_SCRIPT = new ReplyError('NOSCRIPT No matching script. Please use EVAL.');
const DEBUG_MODES = keywords('yes', 'sync', 'no');
const TO_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];

function flagsOfSource({ cache }: Scripting, args: Arguments): readonly Flag[] | undefined {
  const source = args.at(1);
  if (source.length === 0 || source.byteAt(0) !== 0x23) return undefined;
  try {
    const flags = (cache.findBySource(source) ?? readScriptHeader(args.text(1))).flags;
    return flags && commandFlagsFor(flags);
  } catch {
    return undefined; // The handler reports it.
  }
}

const evals = runningCommands({
  name: 'eval',
  subject: 'a Lua script',
  argument: 'script',
  flagsOf: flagsOfSource,
  run(call, scripting, isReadOnly) {
    const keyCount = keyCountOf(call.args);
    const { debugModes } = scripting;
    if (debugModes.size > 0 && debugModes.has(call.client)) return debugScript(call, keyCount, isReadOnly);
    const script = scripting.scriptOf(call, 1);
    return scripting.runner.run(call, script, keyCount, isReadOnly);
  },
});

const evalshas = runningCommands({
  name: 'evalsha',
  subject: 'a cached Lua script',
  argument: 'sha1',
  flagsOf: ({ cache }, args) => cache.findBySha(args.at(1))?.commandFlags,
  run(call, scripting, isReadOnly) {
    const { args, client } = call;
    const { cache, debugModes } = scripting;
    if (args.at(1).length !== SHA_LENGTH) throw NO_SCRIPT;
    if (debugModes.size > 0 && debugModes.has(client)) {
      throw new ReplyError('ERR Please use EVAL instead of EVALSHA for debugging');
    }
    const keyCount = keyCountOf(args);
    const script = cache.findBySha(args.at(1));
    if (script === undefined) throw NO_SCRIPT;
    return scripting.runner.run(call, script, keyCount, isReadOnly);
  },
});

const container = command({ name: 'script', summary: 'Manages Lua scripts.', arity: -2 });

const load = command({
  name: 'script|load',
  summary: 'Compiles a script, keeps it, and returns its SHA-1.',
  syntax: 'script',
  arity: 3,
  flags: ['noscript', 'stale'],
  tips: TO_ALL_NODES,
  run(call) {
    const scripting = call.kernel.get(Scripting);
    const { name } = scripting.scriptOf(call, 2);
    scripting.cache.keep(call.args.at(2));
    call.reply.bulkText(name);
  },
});

const exists = command({
  name: 'script|exists',
  summary: 'Tells which scripts are in the cache.',
  syntax: 'sha1...',
  arity: -3,
  flags: ['noscript'],
  tips: ['request_policy:all_shards', 'response_policy:agg_logical_and'],
  run({ args, kernel, reply }) {
    const { cache } = kernel.get(Scripting);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.integer(cache.findBySha(args.at(i)) === undefined ? 0 : 1);
  },
});

const flush = command({
  name: 'script|flush',
  summary: 'Empties the script cache.',
  syntax: '[ASYNC|SYNC]',
  arity: -2,
  flags: ['noscript'],
  tips: TO_ALL_NODES,
  run({ args, kernel, reply }) {
    if (!isFlushSyntax(args)) throw new ReplyError('ERR SCRIPT FLUSH only support SYNC|ASYNC option');
    kernel.get(Scripting).cache.clear();
    reply.ok();
  },
});

const kill = command({
  name: 'script|kill',
  summary: 'Stops the running script, unless it has written.',
  arity: 2,
  flags: ['noscript', 'allow_busy'],
  tips: ['request_policy:all_shards', 'response_policy:one_succeeded'],
  run({ kernel, reply }) {
    kernel.get(Scripting).kill('eval');
    reply.ok();
  },
});

const debug = command({
  name: 'script|debug',
  summary: "Has this connection's next EVAL run in the debugger.",
  syntax: '(YES|SYNC|NO)',
  arity: 3,
  flags: ['noscript'],
  run({ args, client, kernel, reply }) {
    if (client.output.unsentBytes > 0) throw new ReplyError('ERR SCRIPT DEBUG must be called outside a pipeline');
    const mode = args.lookUp(2, DEBUG_MODES);
    if (mode === undefined) throw new ReplyError('ERR Use SCRIPT DEBUG YES/SYNC/NO');
    const { debugModes } = kernel.get(Scripting);
    if (mode === 'no') debugModes.delete(client);
    else debugModes.set(client, mode);
    reply.ok();
  },
});

const allowAnyCommand = command({
  name: 'debug|set-disable-deny-scripts',
  summary: 'Lets scripts call the commands that they normally may not.',
  syntax: 'is-disabled:integer',
  arity: 3,
  run({ args, kernel, reply }) {
    kernel.get(Scripting).runner.allowsAnyCommand = args.integer(2) !== 0;
    reply.ok();
  },
});

export const evalCommands = [...evals, ...evalshas, container, load, exists, flush, kill, debug, allowAnyCommand];
