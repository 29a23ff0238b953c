/** The subcommands that change who is in the cluster, and in which role. */
import { isIP, SocketAddress } from 'node:net';
import { describeSystemError } from '@cinnabar/config';
import { type Call, keywords, ReplyError, SYNTAX_ERROR, subcommandSyntaxError } from '@cinnabar/kernel';
import { GREATEST_EPOCH } from '../bus/codec.ts';
import { BUS_PORT_OFFSET } from '../settings.ts';
import { CHANGES, change, command, nodeAt, VARIES } from './shared.ts';

function optionOf<Name extends string>(call: Call, ...names: Name[]): Name | undefined {
  if (call.args.count > 3) throw subcommandSyntaxError(call);
  if (call.args.count === 2) return undefined;
  const option = call.args.lookUp(2, keywords(...names));
  if (option === undefined) throw SYNTAX_ERROR;
  return option;
}

const meet = command({
  name: 'cluster|meet',
  summary: 'Joins this node and another in one cluster.',
  syntax: 'ip port:integer [cluster-bus-port:integer]',
  arity: -4,
  flags: CHANGES,
  run(call, cluster) {
    const { args, reply } = call;
    if (args.count > 5) throw subcommandSyntaxError(call);
    const portAt = (index: number, kind: string): number =>
      args.integer(index, new ReplyError(`ERR Invalid ${kind} port specified: ${args.excerpt(index)}`));
    const written = args.excerpt(2);
    const port = portAt(3, 'base');
    const busPort = args.count === 5 ? portAt(4, 'bus') : port + BUS_PORT_OFFSET;
    if (isIP(written) === 0 || written.includes('%') || [port, busPort].some((each) => each < 1 || each > 65535)) {
      throw new ReplyError(`ERR Invalid node address specified: ${written}:${args.excerpt(3)}`);
    }
    const { address: ip } = new SocketAddress({ address: written, family: isIP(written) === 6 ? 'ipv6' : 'ipv4' });
    const [tcpPort, tlsPort] = cluster.bus.isTls ? [0, port] : [port, 0];
    cluster.run(({ membership }) => membership.meet({ ip, tcpPort, tlsPort, busPort }));
    reply.ok();
  },
});

const forget = command({
  name: 'cluster|forget',
  summary: 'Removes a node from the cluster.',
  syntax: 'node-id',
  arity: 3,
  flags: CHANGES,
  run(call, cluster) {
    const { view, machine } = cluster;
    const id = call.args.excerpt(2);
    // A tool that tells every node may be overtaken by gossip.
    if (view.find(id) === undefined && machine.membership.forgotten.has(id)) return call.reply.ok();
    const node = nodeAt(call, cluster, 2);
    if (node === view.myself) throw new ReplyError("ERR I tried hard but I can't forget myself...");
    if (node === view.myself.master) throw new ReplyError("ERR Can't forget my master!");
    change(call, cluster, ({ membership }) => membership.forget(node));
  },
});

const replicate = command({
  name: 'cluster|replicate',
  summary: 'Makes this node a replica of a master.',
  syntax: 'node-id',
  arity: 3,
  flags: CHANGES,
  run(call, cluster) {
    const { myself } = cluster.view;
    const master = nodeAt(call, cluster, 2);
    if (master.isHandshake) throw new ReplyError(`ERR Unknown node ${master.id}`);
    if (master === myself) throw new ReplyError("ERR Can't replicate myself");
    if (master.isReplica) throw new ReplyError('ERR I can only replicate a master, not a replica.');
    if (!myself.isReplica && (myself.slotCount > 0 || cluster.data.db.size > 0)) {
      throw new ReplyError('ERR To set a master the node must be empty and without assigned slots.');
    }
    change(call, cluster, ({ role }) => role.becomeReplicaOf(master));
  },
});

const failover = command({
  name: 'cluster|failover',
  summary: 'Has this replica replace its master: losing no write, or by FORCE, or by TAKEOVER with no vote.',
  syntax: '[FORCE | TAKEOVER]',
  arity: -2,
  flags: CHANGES,
  run(call, cluster) {
    const mode = optionOf(call, 'force', 'takeover') ?? 'orderly';
    const { isReplica, master } = cluster.view.myself;
    if (!isReplica) throw new ReplyError('ERR You should send CLUSTER FAILOVER to a replica');
    if (master === undefined) throw new ReplyError("ERR I'm a replica but my master is unknown to me");
    if (mode === 'orderly' && (master.health === 'failed' || master.link?.state !== 'open')) {
      throw new ReplyError('ERR Master is down or failed, please use CLUSTER FAILOVER FORCE');
    }
    change(call, cluster, ({ manualFailover }) => manualFailover.start(mode));
  },
});

const reset = command({
  name: 'cluster|reset',
  summary: 'Forgets all other nodes and all slots. HARD also takes a new id.',
  syntax: '[HARD | SOFT]',
  arity: -2,
  flags: ['admin', 'noscript', 'stale'],
  run(call, cluster) {
    const isHard = optionOf(call, 'hard', 'soft') === 'hard';
    if (!cluster.view.myself.isReplica && cluster.data.db.size > 0) {
      throw new ReplyError("ERR CLUSTER RESET can't be called with master nodes containing keys");
    }
    change(call, cluster, ({ membership }) => membership.reset(isHard));
  },
});

const setConfigEpoch = command({
  name: 'cluster|set-config-epoch',
  summary: 'Gives a new node its config epoch.',
  syntax: 'config-epoch:integer',
  arity: 3,
  flags: CHANGES,
  run(call, cluster) {
    const { nodes, myself } = cluster.view;
    const epoch = call.args.integer(2);
    if (epoch < 0 || epoch > GREATEST_EPOCH)
      throw new ReplyError(`ERR Invalid config epoch specified: ${call.args.excerpt(2)}`);
    if (nodes.length > 1) {
      throw new ReplyError('ERR The user can assign a config epoch only when the node does not know any other node.');
    }
    if (myself.configEpoch !== 0) throw new ReplyError('ERR Node config epoch is already non-zero');
    change(call, cluster, ({ ownership }) => ownership.setEpoch(epoch));
  },
});

const bumpEpoch = command({
  name: 'cluster|bumpepoch',
  summary: 'Takes the greatest config epoch, with no vote.',
  arity: 2,
  flags: CHANGES,
  tips: VARIES,
  run({ reply }, cluster) {
    let isBumped = false;
    cluster.run(({ ownership }) => (isBumped = ownership.bumpEpoch()));
    reply.status(`${isBumped ? 'BUMPED' : 'STILL'} ${cluster.view.myself.configEpoch}`);
  },
});

const saveConfig = command({
  name: 'cluster|saveconfig',
  summary: 'Writes nodes.conf now.',
  arity: 2,
  flags: CHANGES,
  run({ reply }, cluster) {
    try {
      cluster.saveNow();
    } catch (error) {
      throw new ReplyError(`ERR error saving the cluster node config: ${describeSystemError(error)}`);
    }
    reply.ok();
  },
});

export const nodeCommands = [meet, forget, replicate, failover, reset, setConfigEpoch, bumpEpoch, saveConfig];
