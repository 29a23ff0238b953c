/** The subcommands that only look. */
import { type CommandDeclaration, ReplyError } from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import { SentinelDriver } from '../driver.ts';
import type { Group } from '../protocol/group.ts';
import type { Instance } from '../protocol/instances.ts';
import { describe } from './describe.ts';
import { contextOf, groupOf, nowOf, subcommand } from './shared.ts';

const masters = subcommand({
  name: 'masters',
  summary: 'Describes every master that this sentinel watches.',
  arity: 2,
  run(call) {
    const described = [...contextOf(call).groups.values()].map((group) => describe(group, group.master, nowOf(call)));
    writeValue(call.reply, described);
  },
});

const master = subcommand({
  name: 'master',
  summary: 'Describes one master.',
  syntax: 'master-name',
  arity: 3,
  run(call) {
    const group = groupOf(call);
    writeValue(call.reply, describe(group, group.master, nowOf(call)));
  },
});

function listing(name: string, summary: string, instancesOf: (group: Group) => Instance[]): CommandDeclaration {
  return subcommand({
    name,
    summary,
    syntax: 'master-name',
    arity: 3,
    run(call) {
      const group = groupOf(call);
      const described = instancesOf(group).map((instance) => describe(group, instance, nowOf(call)));
      writeValue(call.reply, described);
    },
  });
}

const announcedReplicas = (group: Group): Instance[] =>
  group.replicas.filter(({ report }) => report?.isAnnounced ?? true);

const masterAddress = subcommand({
  name: 'get-master-addr-by-name',
  summary: 'Returns the host and port of a master.',
  syntax: 'master-name',
  arity: 3,
  run(call) {
    const { groups, names } = contextOf(call);
    const group = groups.get(call.args.text(2));
    if (group === undefined) return call.reply.nullArray();
    writeValue(call.reply, names.words(group.namedMaster.address));
  },
});

const myid = subcommand({
  name: 'myid',
  summary: 'Returns the id of this sentinel.',
  arity: 2,
  run: (call) => call.reply.bulkText(contextOf(call).id),
});

const ckquorum = subcommand({
  name: 'ckquorum',
  summary: 'Checks that enough sentinels are reachable to fail a master over.',
  syntax: 'master-name',
  arity: 3,
  run(call) {
    const { peers, options, majority } = groupOf(call);
    const usable = 1 + peers.filter(({ isDown }) => !isDown).length;
    const shortfalls = [
      ...(usable < options.quorum ? ['specified quorum for this master'] : []),
      ...(usable < majority ? ['majority and authorize a failover'] : []),
    ].map((goal) => `Not enough available Sentinels to reach the ${goal}`);
    if (shortfalls.length > 0) throw new ReplyError(`NOQUORUM ${usable} usable Sentinels. ${shortfalls.join('. ')}`);
    call.reply.status(`OK ${usable} usable Sentinels. Quorum and failover authorization can be reached`);
  },
});

const infoCache = subcommand({
  name: 'info-cache',
  summary: 'Returns the last INFO of each of these masters and of its replicas, with its age.',
  syntax: 'master-name...',
  arity: -3,
  run(call) {
    const { groups } = contextOf(call);
    const wanted = [...new Set(call.args.texts(2))].flatMap((name) => groups.get(name) ?? []);
    const entries = wanted.flatMap(({ name, servers }) => [
      name,
      servers.map(({ report, reportedMs }) => (report ? [nowOf(call) - reportedMs, report.text] : [0, null])),
    ]);
    writeValue(call.reply, entries);
  },
});

const pendingScripts = subcommand({
  name: 'pending-scripts',
  summary: 'Lists the scripts that are running or waiting to.',
  arity: 2,
  run({ kernel, reply }) {
    const jobs = [...kernel.get(SentinelDriver).scripts.jobs].map(({ argv, child, startMs, attempts }) => ({
      argv: [...argv],
      flags: child ? 'running' : 'scheduled',
      pid: String(child?.pid ?? 0),
      [child ? 'run-time' : 'run-delay']: String(Math.max(0, child ? kernel.nowMs - startMs : startMs - kernel.nowMs)),
      'retry-num': String(attempts),
    }));
    writeValue(reply, jobs);
  },
});

export const inspectionCommands = [
  masters,
  master,
  listing('replicas', 'Describes the replicas of a master.', announcedReplicas),
  listing('slaves', 'The older name of REPLICAS.', announcedReplicas),
  listing('sentinels', 'Describes the other sentinels that watch a master.', (group) => group.peers),
  masterAddress,
  myid,
  ckquorum,
  infoCache,
  pendingScripts,
];
