/** What replicas and masters say to each other. */
import { type Call, commandGroup, type Flag, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { Position } from '../history.ts';
import { lineageFields } from '../info.ts';
import { formatPositions } from '../lineage.ts';
import { Replica } from '../master/replica.ts';
import { Replication } from '../replication.ts';

const command = commandGroup('server');

const SYNC_FLAGS: readonly Flag[] = ['admin', 'noscript', 'no_async_loading', 'no_multi'];
const FAILING_OVER = new ReplyError("NOMASTERLINK Can't SYNC while failing over");
const NO_MASTER_LINK = new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
const NO_CONNECTION = new ReplyError('ERR SYNC and PSYNC need a connection');
const LONGEST_ADDRESS = 255;

function attach({ kernel, client }: Call, position: Position | undefined): void {
  const { link, failover, source, replicas, standing } = kernel.get(Replication);
  if (failover.state !== 'no-failover') throw FAILING_OVER;
  if (kernel.role === 'replica' && !link?.isUp) throw NO_MASTER_LINK;
  if (client.connection === undefined) throw NO_CONNECTION;
  if (kernel.role === 'master') source.open();
  standing.noteAcceptance(replicas.attach(client, position).name);
}

const sync = command({
  name: 'sync',
  summary: 'Asks for a snapshot and the writes that follow it, as old replicas do.',
  arity: 1,
  flags: SYNC_FLAGS,
  run(call) {
    call.kernel.get(Replication).replicas.introductionOf(call.client).isOld = true;
    attach(call, undefined);
  },
});

const psync = command({
  name: 'psync',
  summary: 'Asks for the writes since a position, or failing that for a snapshot first.',
  syntax: 'replicationid offset:integer',
  arity: -3,
  flags: SYNC_FLAGS,
  run(call) {
    const { args, kernel } = call;
    const replication = kernel.get(Replication);
    const id = args.excerpt(1).toLowerCase();
    const offset = args.integer(2) - 1;
    if (args.is(3, 'failover')) {
      if (kernel.role === 'master') throw new ReplyError("ERR PSYNC FAILOVER can't be sent to a master.");
      if (id !== replication.history.id) throw new ReplyError('ERR PSYNC FAILOVER replid must match my replid.');
      replication.promote();
    }
    attach(call, id === '?' ? undefined : { id, offset });
  },
});

function acknowledge({ args, client, kernel }: Call, at: number): void {
  const { replicas } = kernel.get(Replication);
  const replica = replicas.all.get(client);
  if (replica === undefined) return;
  replicas.acknowledge(replica, args.integer(at + 1), args.is(at + 2, 'fack') ? args.integer(at + 3) : 0);
}

function describeLineage({ kernel, reply }: Call): void {
  const replication = kernel.get(Replication);
  const fields = {
    run_id: kernel.runId,
    origin_run_id: replication.originRunId,
    departures: formatPositions(replication.history.departures),
    ...lineageFields(kernel, replication),
  };
  reply.bulkText(
    Object.entries(fields)
      .map((field) => field.join(':'))
      .join('\r\n'),
  );
}

function introduce({ args, client, kernel }: Call, at: number): void {
  const { replicas, standing } = kernel.get(Replication);
  const introduction = replicas.introductionOf(client);
  const value = args.text(at + 1);
  switch (args.excerpt(at).toLowerCase()) {
    case 'listening-port':
      introduction.port = args.integerIn(at + 1, 0, 65535);
      break;
    case 'ip-address':
      // It goes into INFO, among fields that commas separate.
      if (value.length > LONGEST_ADDRESS || /[^\w.:%-]/.test(value))
        throw new ReplyError('ERR REPLCONF ip-address is not an address');
      introduction.ip = value;
      break;
    case 'capa':
      if (/^(eof|psync2)$/i.test(value)) introduction.capabilities.add(value.toLowerCase());
      break;
    case 'rdb-only':
      introduction.isSnapshotOnly = args.integerIn(at + 1, 0, 1) === 1;
      break;
    case 'rdb-filter-only':
      if (!/^(functions)?$/i.test(value))
        throw new ReplyError(`ERR Unsupported rdb-filter-only option: ${args.excerpt(at + 1)}`);
      introduction.omitsKeys = true;
      break;
    case 'refusal':
      if (value !== 'behind' && value !== 'restarted-empty') throw SYNTAX_ERROR;
      standing.noteRefusal(new Replica(client, introduction).name, value);
      break;
    case 'version':
      // Valkey's replicas say which snapshots they read. Ours are in the format that all of them do.
      introduction.takesSetSlot = true;
      break;
    default:
      throw new ReplyError(`ERR Unrecognized REPLCONF option: ${args.excerpt(at)}`);
  }
}

const replconf = command({
  name: 'replconf',
  summary: 'Carries the settings and acknowledgements of a replication link.',
  arity: -1,
  flags: ['admin', 'noscript', 'loading', 'stale', 'allow_busy'],
  run(call) {
    const { args, client, kernel, reply } = call;
    if (args.count % 2 === 0) throw SYNTAX_ERROR;
    for (let at = 1; at < args.count; at += 2) {
      // These two get no reply.
      if (args.is(at, 'ack')) return acknowledge(call, at);
      if (args.is(at, 'getack'))
        return client.kind === 'master' ? kernel.get(Replication).link?.stream?.ackLater() : undefined;
      if (args.is(at, 'lineage')) return describeLineage(call);
      introduce(call, at);
    }
    reply.ok();
  },
});

export const protocolCommands = [sync, psync, replconf];
