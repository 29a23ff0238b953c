/** The subcommands that start and stop the watching of masters, and that take part in failovers. */
import { isIP } from 'node:net';
import { decodeUtf8, matchesGlob } from '@cinnabar/bytes';
import { Blocked, type Call, ReplyError, type Waiter } from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import { resolveHost, SentinelDriver } from '../driver.ts';
import { FAILURE_POINTS } from '../protocol/context.ts';
import { startFailover } from '../protocol/failover.ts';
import { parseEpoch } from '../protocol/hello.ts';
import { canFailOver } from '../protocol/selection.ts';
import { change, contextOf, groupOf, subcommand } from './shared.ts';

const INVALID_HOST = new ReplyError('ERR Invalid IP address or hostname specified');

const monitor = subcommand({
  name: 'monitor',
  summary: 'Starts to watch a master.',
  syntax: 'name ip port:integer quorum:integer',
  arity: 6,
  run(call) {
    const { args } = call;
    const [name, host] = args.texts(2) as [string, string];
    const quorum = args.integer(5, new ReplyError('ERR Invalid quorum'));
    const port = args.integer(4, new ReplyError('ERR Invalid port'));
    if (quorum <= 0) throw new ReplyError('ERR Quorum must be 1 or greater.');
    if (host === '' || host.includes('\0') || !contextOf(call).names.isAllowed(host)) throw INVALID_HOST;
    if (port < 0 || port > 65535) throw new ReplyError('ERR Invalid port number.');

    const begin = (resumed: Call, ip: string | undefined): void => {
      if (ip === undefined) throw INVALID_HOST;
      if (contextOf(resumed).groups.has(name)) throw new ReplyError('ERR Duplicate master name.');
      change(resumed, (machine) => {
        if (ip !== host) machine.resolved(host, ip);
        const group = machine.monitor(name, { host, port }, Math.min(quorum, Number.MAX_SAFE_INTEGER));
        group.announce('warning', '+monitor', group.master, `quorum ${quorum}`);
      });
    };
    if (isIP(host) !== 0) return begin(call, host);
    const enlist = (waiter: Waiter): (() => void) => {
      void resolveHost(host).then((ip) => waiter.finish((resumed) => begin(resumed, ip)));
      return () => {};
    };
    return new Blocked({
      timeoutMs: 0,
      enlist,
      timeOut: (reply) => reply.error(INVALID_HOST.text),
      isUninterruptible: true,
    });
  },
});

const remove = subcommand({
  name: 'remove',
  summary: 'Stops watching a master.',
  syntax: 'master-name',
  arity: 3,
  run(call) {
    const group = groupOf(call);
    change(call, ({ context }) => {
      group.announce('warning', '-monitor');
      group.reset();
      context.groups.delete(group.name);
    });
  },
});

const reset = subcommand({
  name: 'reset',
  summary: 'Forgets the replicas, sentinels and failovers of the masters whose names match, and counts those.',
  syntax: 'pattern:pattern',
  arity: 3,
  run(call) {
    const pattern = call.args.text(2);
    const groups = [...contextOf(call).groups.values()].filter(({ name }) => matchesGlob(pattern, name));
    call.kernel.get(SentinelDriver).handle(({ context }) => {
      for (const group of groups) {
        group.reset();
        group.announce('warning', '+reset-master');
        context.persist();
      }
    });
    call.reply.integer(groups.length);
  },
});

const flushconfig = subcommand({
  name: 'flushconfig',
  summary: 'Writes the configuration file now.',
  arity: 2,
  run(call) {
    if (call.kernel.config.file === undefined) throw new ReplyError('ERR The server is running without a config file');
    change(call, () => {});
  },
});

const failover = subcommand({
  name: 'failover',
  summary: 'Fails a master over, without asking the other sentinels.',
  syntax: 'master-name',
  arity: 3,
  run(call) {
    const { kernel, reply } = call;
    const group = groupOf(call);
    if (group.failover !== undefined) throw new ReplyError('INPROG Failover already in progress');
    if (!canFailOver(group, true)) throw new ReplyError('NOGOODSLAVE No suitable replica to promote');
    kernel.log.notice(`Executing user requested FAILOVER of '${decodeUtf8(group.name)}'`);
    reply.ok();
    kernel.get(SentinelDriver).handle(() => startFailover(group, true));
  },
});

const isMasterDown = subcommand({
  name: 'is-master-down-by-addr',
  summary: 'Tells another sentinel whether a master is down, and unless the id is * gives a vote.',
  syntax: 'ip port:integer current-epoch:integer runid',
  arity: 6,
  run({ args, kernel, reply }) {
    const address = { host: args.text(2), port: args.integer(3) };
    const epoch = parseEpoch(String(args.integer(4))) ?? 0;
    const driver = kernel.get(SentinelDriver);
    const [isDown, ...vote] = driver.handle((machine) => machine.asked(address, epoch, args.excerpt(5)));
    writeValue(reply, [isDown, ...(driver.machine.context.isSaveFailing ? ['*', 0] : vote)]);
  },
});

const simulateFailure = subcommand({
  name: 'simulate-failure',
  summary: 'Makes this sentinel exit at a point of its next failover.',
  syntax: '(CRASH-AFTER-ELECTION | CRASH-AFTER-PROMOTION | HELP)...',
  arity: -3,
  run(call) {
    const words = call.args.texts(2).map((word) => word.toLowerCase());
    const { simulatedFailures } = contextOf(call);
    const points = FAILURE_POINTS.filter((point) => words.includes(point));
    const other = words.find((word) => !points.some((point) => point === word));
    if (other !== undefined && other !== 'help') throw new ReplyError('ERR Unknown failure simulation specified');
    simulatedFailures.clear();
    for (const point of points) {
      simulatedFailures.add(point);
      call.kernel.log.warning(`Failure simulation: this Sentinel will ${point.replaceAll('-', ' ')}`);
    }
    if (other === 'help') writeValue(call.reply, [...FAILURE_POINTS]);
    else call.reply.ok();
  },
});

export const operationCommands = [monitor, remove, reset, flushconfig, failover, isMasterDown, simulateFailure];
