/** A simulated cluster, with writers, and the checks of what must always hold. */
import assert from 'node:assert';
import { SLOT_COUNT, slotsIn } from '@cinnabar/bytes';
import { Network } from '@cinnabar/simulator';
import { encode } from '../../src/bus/codec.ts';
import { NO_WRITES, NodeHost } from './node-host.ts';

const WRITE_PERIOD_MS = 40;
/** As long as the shortest SET. */
const WRITE_BYTES = 27;

export class Deployment {
  nodes = [];
  hasDisks = true;
  /** For each write that a master has acknowledged, the first slot of its shard. */
  acknowledged = new Map();
  traffic = { messages: 0, bytes: 0 };
  /** Lets a test plant a fault. */
  beforeReceiving;
  winners = new Map();
  votes = new Set();
  sizes = new Map();

  constructor(simulation, { nodeTimeoutMs = 1000, ...settings } = {}) {
    this.simulation = simulation;
    this.network = new Network(simulation);
    this.settings = {
      nodeTimeoutMs,
      pingIntervalMs: nodeTimeoutMs / 2,
      oldestDataMs: Infinity,
      replicasToAck: 0,
      neverFailsOver: false,
      migrationBarrier: 1,
      allowsReplicaMigration: true,
      requiresFullCoverage: true,
      hostname: '',
      name: '',
      ...settings,
    };
    this.byName = new Map();
  }

  add(createView) {
    const node = new NodeHost(this, `n${this.nodes.length}`, createView);
    this.nodes.push(node);
    this.byName.set(node.name, node);
    return node;
  }

  /** Makes a cluster of new nodes as a tool would, and returns how long that took. */
  form(masterCount, replicaCount, { setsEpochs = true, limitMs = 60_000 } = {}) {
    const { simulation, nodes } = this;
    const { nowMs } = simulation;
    const boundary = (index) => Math.round((SLOT_COUNT * index) / masterCount);
    for (let index = 0; index < masterCount + replicaCount; index++) {
      this.add().handle(({ ownership, membership, view }) => {
        if (setsEpochs) ownership.setEpoch(index + 1);
        if (index < masterCount)
          ownership.assignByHand(slotsIn([[boundary(index), boundary(index + 1) - 1]]), view.myself);
        if (index > 0) membership.meet(nodes[0].address);
      });
    }
    for (const [index, replica] of nodes.slice(masterCount).entries()) {
      const findMaster = () => replica.view.find(nodes[index % masterCount].view.myself.id);
      assert(
        simulation.runUntil(() => findMaster() !== undefined, limitMs, 5),
        'a replica never heard of its master',
      );
      replica.handle(({ role }) => role.becomeReplicaOf(findMaster()));
    }
    this.tendData();
    this.settle(limitMs, 10);
    return simulation.nowMs - nowMs;
  }

  settle(limitMs, checkEveryMs = 250) {
    if (!this.simulation.runUntil(() => this.disagreement === undefined, limitMs, checkEveryMs))
      assert.fail(this.disagreement);
  }

  /** Undefined if the running nodes are all up, have one picture of the cluster, and replicate as it says. */
  get disagreement() {
    const running = this.nodes.filter(({ host }) => host.isRunning);
    const byId = new Map(running.map((node) => [node.view.myself.id, node]));
    const { runs } = running[0].view;
    for (const { name, view, machine, isLinkUp } of running) {
      if (!machine.availability.isUp) return `${name} is down`;
      if (view.myself.isReplica && !isLinkUp) return `${name} is not replicating`;
      if (view.nodes.length !== this.nodes.length) return `${name} knows ${view.nodes.length} nodes`;
    }
    for (const { name, view } of running) {
      const isSame = (run, i) => run.last === runs[i]?.last && run.owner.id === runs[i].owner.id;
      if (!view.runs.every(isSame)) return `${name} has other owners`;
      for (const node of view.nodes) {
        const actual = byId.get(node.id)?.view.myself;
        if (actual === undefined) continue;
        const isRight =
          node.master?.id === actual.master?.id &&
          node.configEpoch * !node.isReplica === actual.configEpoch * !actual.isReplica;
        if (!isRight || node.health !== 'ok') return `${name} is wrong about ${byId.get(node.id).name}`;
      }
    }
    const epochs = running.flatMap(({ view: { myself } }) => (myself.isReplica ? [] : myself.configEpoch));
    return new Set(epochs).size < epochs.length ? 'two masters share an epoch' : undefined;
  }

  /** As the first running node sees it. */
  ownerOf(slot) {
    const { id } = this.nodes.find(({ host }) => host.isRunning).view.owners[slot];
    return this.nodes.find(({ view }) => view.myself.id === id);
  }

  get lostWriteCount() {
    const lost = new Set(this.acknowledged.keys());
    for (const slot of new Set(this.acknowledged.values())) {
      for (let write = this.ownerOf(slot).data; write !== undefined; write = write.previous) lost.delete(write);
    }
    return lost.size;
  }

  /** Restarts a node without its data. */
  wipe(node) {
    node.host.crash();
    Object.assign(node, { data: NO_WRITES, startedEmpty: true });
    node.host.start();
  }

  observe(sender, message, count) {
    // Encoding each message would be most of the simulation's work, and its length follows from these.
    const shape = message.rumours?.length ?? message.type;
    if (!this.sizes.has(shape)) this.sizes.set(shape, encode(message, false).length);
    this.traffic.messages += count;
    this.traffic.bytes += count * this.sizes.get(shape);
    if (message.type !== 'auth-ack') return;
    const vote = `${sender.name} in epoch ${message.from.currentEpoch}`;
    assert(!this.votes.has(vote), `there were two votes by ${vote}`);
    assert(
      !this.hasDisks || sender.file.includes(`lastVoteEpoch ${message.from.currentEpoch}\n`),
      'a vote was not saved',
    );
    this.votes.add(vote);
  }

  notePromotion(node) {
    const { myself } = node.view;
    const race = `slot ${node.view.slotsOf(myself)[0]?.[0]} in epoch ${myself.configEpoch}`;
    assert(!this.winners.has(race), `${node.name} and ${this.winners.get(race)} both won ${race}`);
    this.winners.set(race, node.name);
  }

  /** Masters write, replicas copy with some lag, and a write is acknowledged once enough of them have it. */
  tendData() {
    const { simulation, settings } = this;
    simulation.after(WRITE_PERIOD_MS, () => this.tendData());
    const masters = this.nodes.filter(
      ({ host, view, machine, isPaused }) =>
        host.isRunning && view.myself.isVoter && machine.availability.isUp && !isPaused,
    );
    for (const master of masters)
      master.data = { offset: master.offset + WRITE_BYTES, previous: master.data, copies: 0 };
    for (const node of this.nodes) if (node.following !== undefined && node.host.isRunning) this.replicate(node);
    for (const { data, view } of masters) {
      if (data.copies >= settings.replicasToAck) this.acknowledged.set(data, view.slotsOf(view.myself)[0][0]);
    }
  }

  replicate(replica) {
    const { network, simulation } = this;
    const master = this.byName.get(replica.following);
    const isCut = (from, to) => network.stalls(from.name, to.name, () => {});
    const isReachable =
      master?.host.isRunning && !master.view.myself.isReplica && !isCut(master, replica) && !isCut(replica, master);
    const isRefusing =
      replica.isRefusing || (isReachable && replica.isHolding && master.startedEmpty && replica.offset > 0);
    const isLinkUp = Boolean(isReachable && !isRefusing);
    if (isLinkUp && (!replica.isLinkUp || simulation.random.chance(0.7))) {
      Object.assign(replica, { data: master.data, isHolding: true, startedEmpty: false });
      if (master.data !== NO_WRITES) master.data.copies++;
    }
    if (isLinkUp === replica.isLinkUp && Boolean(isRefusing) === replica.isRefusing) return;
    Object.assign(replica, { isLinkUp, isRefusing: Boolean(isRefusing) });
    replica.handle(() => {});
  }
}
