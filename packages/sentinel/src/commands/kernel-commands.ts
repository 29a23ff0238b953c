/** The ordinary commands that a sentinel has, a few of them with a meaning of their own. */
import {
  type Call,
  type CommandDeclaration,
  commandGroup,
  kernelFeature,
  pubSubFeature,
  ReplyError,
} from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import { SentinelDriver } from '../driver.ts';
import { HELLO_CHANNEL } from '../protocol/link.ts';
import { contextOf } from './shared.ts';

const OFFERED = /^(acl|auth|client|command|hello|info|ping|p?(un)?subscribe|publish|shutdown)(\||$)/;
const SECTIONS = ['server', 'clients', 'stats', 'cpu', 'sentinel'];

function info({ args, kernel, reply }: Call): void {
  const asked = args.texts(1).map((name) => name.toLowerCase());
  const wantsAll = asked.length === 0 || asked.some((name) => ['default', 'all', 'everything'].includes(name));
  const sections = SECTIONS.filter((name) => wantsAll || asked.includes(name));
  reply.bulkText(sections.length === 0 ? '' : kernel.info.render(sections));
}

function publish({ args, kernel, reply }: Call): void {
  if (args.text(1) !== HELLO_CHANNEL)
    throw new ReplyError('ERR Only HELLO messages are accepted by Sentinel instances.');
  kernel.get(SentinelDriver).handle((machine) => machine.heard(args.text(2)));
  reply.integer(1);
}

const role = commandGroup('server')({
  name: 'role',
  summary: 'Tells that this is a sentinel, and the names of the masters that it watches.',
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  run: (call) => writeValue(call.reply, ['sentinel', [...contextOf(call).groups.keys()]]),
});

function adapt(declaration: CommandDeclaration): CommandDeclaration {
  if (declaration.name === 'info') return { ...declaration, run: info };
  return declaration.name === 'publish' ? { ...declaration, run: publish } : declaration;
}

export const kernelCommands = [
  ...[...kernelFeature.commands!, ...pubSubFeature.commands!]
    .filter(({ name }) => OFFERED.test(name) && name !== 'client|no-touch')
    .map(adapt),
  role,
];
