/** CONFIG: the commands over a server's `Config`. */
import { encodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, rewriteConfig } from '@cinnabar/config';
import { commandGroup } from '../command/declaration.ts';
import type { Call } from '../dispatch/call.ts';
import { Suspended } from '../dispatch/endings.ts';
import { ReplyError, SYNTAX_ERROR } from '../errors.ts';
import { enableProtectedConfigs } from '../parameters.ts';

const command = commandGroup('server');

const FLAGS = ['admin', 'noscript', 'loading', 'stale'] as const;
const ON_ALL_NODES = ['request_policy:all_nodes', 'response_policy:all_succeeded'];

/** Turns a refusal into the command's reply. Anything else is a bug, and is thrown on as it is. */
function throwAsReply(error: unknown): never {
  throw error instanceof ConfigError ? new ReplyError(`ERR ${encodeUtf8(error.message)}`) : error;
}

const container = command({ name: 'config', summary: "Reads and changes the server's settings.", arity: -2 });

const get = command({
  name: 'config|get',
  summary: 'Returns the settings whose names match any of the patterns.',
  syntax: 'parameter...',
  arity: -3,
  flags: FLAGS,
  run({ args, kernel, reply }) {
    const settings = kernel.config.getByPattern(args.texts(2));
    reply.map(settings.size);
    for (const [name, value] of settings) {
      reply.bulkText(name);
      reply.bulkText(value);
    }
  },
});

/** The word after a sensitive setting's name, and the value of an unknown one, which may be a misspelt `requirepass`. */
function findSecretValues({ args, kernel }: Call): number[] {
  const secrets: number[] = [];
  for (let at = 2; at < args.count; at++) {
    const named = kernel.config.find(args.excerpt(at));
    if (named === undefined ? at % 2 === 0 : named.sensitive) secrets.push(at + 1);
  }
  return secrets;
}

const set = command({
  name: 'config|set',
  summary: 'Changes settings: all of them, or none.',
  syntax: '(parameter value)...',
  arity: -4,
  flags: FLAGS,
  tips: ON_ALL_NODES,
  findSecrets: findSecretValues,
  run({ args, client, kernel: { config }, reply }) {
    if (args.count % 2 !== 0) throw SYNTAX_ERROR;
    const pairs: [string, string][] = [];
    for (let at = 2; at < args.count; at += 2) pairs.push([args.text(at), args.text(at + 1)]);
    const allowProtected = client.isPermitted(config.get(enableProtectedConfigs));
    try {
      const applying = config.setByName(pairs, { allowProtected });
      // No other command may see, or start, a change while this one can still be rolled back.
      return applying ? Suspended.on(applying.catch(throwAsReply), () => reply.ok()) : reply.ok();
    } catch (error) {
      throwAsReply(error);
    }
  },
});

function rewriteFile({ kernel: { config, log }, reply }: Call, writesAll: boolean): void {
  try {
    rewriteConfig(config, { writesAll });
  } catch (error) {
    log.warning(`CONFIG REWRITE failed: ${(error as Error).message}`);
    throwAsReply(error);
  }
  log.notice('CONFIG REWRITE executed with success.');
  reply.ok();
}

const rewrite = command({
  name: 'config|rewrite',
  summary: 'Writes the current settings into the configuration file.',
  arity: 2,
  flags: FLAGS,
  tips: ON_ALL_NODES,
  run: (call) => rewriteFile(call, false),
});

const rewriteAll = command({
  name: 'debug|config-rewrite-force-all',
  summary: 'Like CONFIG REWRITE, but writes every setting, even at its default.',
  arity: 2,
  run: (call) => rewriteFile(call, true),
});

const resetstat = command({
  name: 'config|resetstat',
  summary: 'Resets the statistics that INFO reports.',
  arity: 2,
  flags: FLAGS,
  tips: ON_ALL_NODES,
  run({ kernel, reply }) {
    kernel.statisticsReset.emit();
    reply.ok();
  },
});

export const configCommands = [container, get, set, rewrite, rewriteAll, resetstat];
