import { SLOT_COUNT, type Slice, slotOf } from '@cinnabar/bytes';
import {
  type Call,
  type Client,
  type Command,
  GatePlace,
  type Kernel,
  ReplyError,
  type Request,
} from '@cinnabar/kernel';
import type { RoutedKey } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import type { Cluster } from './cluster.ts';
import { hostOf, portOf } from './endpoint.ts';
import { allowReadsWhenDown, allowShardChannelsWhenDown } from './parameters.ts';
import type { ClusterNode } from './protocol/node.ts';
import { SlotStats } from './slot-stats.ts';

const NO_KEYS = -1;
const MANY_SLOTS = -2;

const CROSS_SLOT = new ReplyError("CROSSSLOT Keys in request don't hash to the same slot");
const TRY_AGAIN = new ReplyError('TRYAGAIN Multiple keys request during rehashing of slot');
const DOWN = new ReplyError('CLUSTERDOWN The cluster is down');
const DOWN_FOR_WRITES = new ReplyError('CLUSTERDOWN The cluster is down and only accepts read commands');
const NOT_SERVED = new ReplyError('CLUSTERDOWN Hash slot not served');
const SCRIPT_CROSSES_SLOTS = new ReplyError('ERR Script attempted to access keys that do not hash to the same slot');

/** A client would take a script's redirection for one of the whole script, which may have written already. */
function inScriptTerms(error: ReplyError, name: string): ReplyError {
  const text = new Map([
    [CROSS_SLOT, `Command '${name}' in script attempted to access keys that don't hash to the same slot`],
    [
      TRY_AGAIN,
      `Unable to execute multiple keys command '${name}' in script because undeclared keys were accessed during rehashing of the slot`,
    ],
    [DOWN, 'Script attempted to access a key while the cluster is down'],
    [DOWN_FOR_WRITES, 'Script attempted to execute a write command while the cluster is down and readonly'],
    [NOT_SERVED, 'Script attempted to access a slot not served'],
  ]).get(error);
  return new ReplyError(`ERR ${text ?? 'Script attempted to access a non local key in a cluster node'}`);
}

function hasOneKey(command: Command): boolean {
  return command.firstKey !== 0 && command.firstKey === command.lastKey && !command.has('movablekeys');
}

function joinSlots(slot: number, other: number): number {
  return slot === NO_KEYS || slot === other ? other : MANY_SLOTS;
}

/** Adds the request's keys to those that were in `slot`. */
function slotOfRequest({ command, args }: Request, slot: number): number {
  let joined = slot;
  if (command.has('movablekeys')) {
    for (const { index } of command.findKeys(args) ?? []) joined = joinSlots(joined, slotOf(args.at(index)));
  } else if (command.firstKey !== 0) {
    const last = command.lastKey < 0 ? args.count + command.lastKey : command.lastKey;
    for (let i = command.firstKey; i <= last; i += command.keyStep) joined = joinSlots(joined, slotOf(args.at(i)));
  }
  return joined;
}

function slotOfCall(call: Call): number {
  if (call.client.transaction === undefined) return slotOfRequest(call, NO_KEYS);
  let slot = NO_KEYS;
  for (const request of call.requests) slot = slotOfRequest(request, slot);
  return slot;
}

/** The gate that lets a command run only on the node that has its keys. */
export class Router {
  /** The clients whose next command, or transaction, follows an ASK. */
  readonly asking = new Set<Client>();
  /** The clients that may read from a replica. */
  readonly reading = new Set<Client>();
  readonly stats: SlotStats;
  private readonly kernel: Kernel;
  private readonly cluster: Cluster;
  /** The slots that have been found to be served here with no conditions, since the view last changed. */
  private readonly plain = new Uint8Array(SLOT_COUNT);
  private readonly routedKey: RoutedKey;
  private version = -1;
  /** The slot that the running script is bound to. */
  private scriptSlot = NO_KEYS;

  constructor(kernel: Kernel, cluster: Cluster) {
    const { gates, clients } = kernel;
    this.kernel = kernel;
    this.cluster = cluster;
    this.routedKey = cluster.data.db.keyspace.routedKey;
    this.stats = new SlotStats(kernel);
    gates.install(GatePlace.Cluster, {
      before: (call) => this.admit(call),
      after: (call) => this.finish(call),
      rejected: (call) => void this.finish(call),
    });
    gates.set(GatePlace.Cluster, true);
    // A change to any of the cluster's settings is a step too.
    cluster.stepped.add(() => {
      if (this.version !== cluster.view.version) this.plain.fill(0);
      this.version = cluster.view.version;
    });
    clients.released.add((client) => {
      this.asking.delete(client);
      this.reading.delete(client);
    });
    clients.described.add((client, fields) => (fields.flags += this.reading.has(client) ? 'r' : ''));
  }

  /** Why a client that is blocked on keys will never be served here, if that is so. */
  dismissalOf(call: Call): ReplyError | undefined {
    const slot = slotOfCall(call);
    if (slot < 0 || this.cluster.view.importing.has(slot)) return undefined;
    const error = this.route(call, slot);
    return error?.code === 'MOVED' || error?.code === 'CLUSTERDOWN' ? error : undefined;
  }

  private admit(call: Call): ReplyError | undefined {
    const { command } = call;
    if (call.client.isReplaying) return undefined;
    if (
      hasOneKey(command) &&
      call.parent === undefined &&
      this.plain[this.routedKey.note(call.args.at(command.firstKey))] === 1
    )
      return undefined;
    this.routedKey.forget();
    return this.admitAny(call);
  }

  private admitAny(call: Call): ReplyError | undefined {
    if (call.origin === 'script') return this.admitInScript(call);
    const slot = slotOfCall(call);
    if (this.kernel.dispatcher.suspension === undefined || call.parent !== undefined) this.scriptSlot = slot;
    // EXEC was judged as a whole.
    if (call.parent !== undefined) return undefined;
    const error = this.route(call, slot);
    if (this.stats.isOn && slot >= 0 && error === undefined) this.stats.begin(call, slot);
    return error;
  }

  private admitInScript(call: Call): ReplyError | undefined {
    const slot = slotOfRequest(call, NO_KEYS);
    const error = this.route(call, slot);
    if (error !== undefined) return inScriptTerms(error, call.command.name);
    if (slot === NO_KEYS || call.mayCrossSlots) return undefined;
    if (joinSlots(this.scriptSlot, slot) !== slot) return SCRIPT_CROSSES_SLOTS;
    this.scriptSlot = slot;
    return undefined;
  }

  private finish(call: Call): void {
    if (this.stats.isOn) this.stats.end(call);
    if (this.asking.size === 0 || call.parent !== undefined || call.client.transaction !== undefined) return;
    if (call.command?.name !== 'asking' || call.args.count > 1) this.asking.delete(call.client);
  }

  private route(call: Call, slot: number): ReplyError | undefined {
    if (slot < 0) return slot === NO_KEYS ? undefined : CROSS_SLOT;
    if (this.plain[slot] === 1) return undefined;
    const { view, machine } = this.cluster;
    const { isUp } = machine.availability;
    const owner = view.owners[slot];
    if (owner === undefined) return NOT_SERVED;
    const isChannel = call.command.has('pubsub');
    const refusal = isUp ? undefined : this.refusalWhileDown(call, isChannel);
    if (refusal !== undefined) return refusal;

    if (owner === view.myself) {
      const target = view.migrating.get(slot);
      if (target !== undefined) return this.routeLeaving(call, slot, target);
      if (isUp && !this.stats.isOn) this.plain[slot] = 1;
      return undefined;
    }
    const isAsked = this.asking.has(call.client) || call.command.has('asking') || call.command.name === 'migrate';
    if (isAsked && view.importing.has(slot)) {
      if (hasOneKey(call.command)) return undefined;
      const { missing, areMany } = this.lookFor(call);
      return missing > 0 && areMany ? TRY_AGAIN : undefined;
    }
    const isReplicated = owner === view.myself.master && (isChannel || this.reading.has(call.client));
    return isReplicated && !call.anyHas('write') ? undefined : redirect('MOVED', slot, owner, call);
  }

  private refusalWhileDown(call: Call, isChannel: boolean): ReplyError | undefined {
    const isAllowed = this.kernel.config.get(isChannel ? allowShardChannelsWhenDown : allowReadsWhenDown);
    if (!isAllowed) return DOWN;
    return call.anyHas('write') ? DOWN_FOR_WRITES : undefined;
  }

  /** Keys that are not here any more, or not yet, belong on the node that the slot is moving to. */
  private routeLeaving(call: Call, slot: number, target: ClusterNode): ReplyError | undefined {
    const { missing, found } = this.lookFor(call);
    if (missing === 0) return undefined;
    return found > 0 ? TRY_AGAIN : redirect('ASK', slot, target, call);
  }

  /** MIGRATE and shard channels need no key to be here. An expired key is missing, but is left as it is. */
  private lookFor(call: Call): { found: number; missing: number; areMany: boolean } {
    const { db } = this.cluster.data;
    const result = { found: 0, missing: 0, areMany: false };
    let first: Slice | undefined;
    for (const { command, args } of call.requests) {
      if (command.has('pubsub') || command.name === 'migrate') continue;
      for (const { index } of command.findKeys(args) ?? []) {
        const key = args.at(index);
        const entry = db.keys.table.find(key);
        result[entry === NULL || db.isOverdue(entry) ? 'missing' : 'found']++;
        result.areMany ||= first?.equals(key) === false;
        first ??= key.clone();
      }
    }
    return result;
  }
}

function redirect(code: 'MOVED' | 'ASK', slot: number, node: ClusterNode, call: Call): ReplyError {
  return new ReplyError(`${code} ${slot} ${hostOf(node, call)}:${portOf(node, call)}`);
}
