/** Faults on the bus, for tests. */
import { ReplyError } from '@cinnabar/kernel';
import { command, nodeAt } from './shared.ts';

const dropFilter = command({
  name: 'debug|drop-cluster-packet-filter',
  summary: 'Ignores bus messages of the type with this number: -1 for none, or -2 for all.',
  syntax: 'type:integer',
  arity: 3,
  run({ args, reply }, { bus }) {
    bus.droppedType = args.integer(2);
    reply.ok();
  },
});

const clusterLink = command({
  name: 'debug|clusterlink',
  summary: 'Closes bus links with a node, or with ALL nodes.',
  syntax: 'KILL (TO | FROM | ALL) node-id',
  arity: 5,
  run(call, cluster) {
    const { args } = call;
    if (!args.is(2, 'kill') || !['to', 'from', 'all'].some((direction) => args.is(3, direction))) {
      throw new ReplyError('ERR Expected KILL and then TO, FROM or ALL');
    }
    const nodes = args.is(4, 'all') ? cluster.view.nodes : [nodeAt(call, cluster, 4)];
    cluster.run(({ links }) => {
      for (const { link, inboundLink } of nodes) {
        if (!args.is(3, 'from')) links.close(link);
        if (!args.is(3, 'to')) links.close(inboundLink);
      }
    });
    call.reply.ok();
  },
});

export const debugCommands = [dropFilter, clusterLink];
