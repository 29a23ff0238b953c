/** A server in the simulator: the shipped protocol, over simulated links, with a model of its disk and its data. */
import { Machine } from '../../src/protocol/machine.ts';
import { ClusterNode, NO_ADDRESS } from '../../src/protocol/node.ts';
import { formatNodesFile, parseNodesFile } from '../../src/protocol/nodes-file.ts';
import { Urgency, View } from '../../src/protocol/view.ts';

const SAVE_DELAY_MS = 200;

/** Data is the last of a chain of writes, so that histories can fork. */
export const NO_WRITES = { offset: 0, previous: undefined };

/** Passes what happens on a simulated link to the node's machine. */
class Socket {
  constructor(node, link, wire) {
    this.node = node;
    this.link = link;
    link.wire = wire;
  }

  opened() {
    this.node.handle(({ links }) => links.established(this.link));
  }

  received(message) {
    const { node, link } = this;
    node.deployment.beforeReceiving?.(node, link, message);
    node.handle((machine) => machine.receive(link, message));
  }

  closed() {
    this.node.handle(({ links }) => links.lost(this.link));
  }
}

export class NodeHost {
  /** What survives a crash. */
  file;
  data = NO_WRITES;
  /** It has lost its data, and has taken none from another node. */
  startedEmpty = false;

  /** The replication link: the master's name, whether it is up, and whether the data came from that master. */
  following;
  isLinkUp = false;
  isSyncing = false;
  isRefusing = false;
  isHolding = false;
  isPaused = false;

  constructor(deployment, name, createView) {
    this.deployment = deployment;
    this.name = name;
    this.address = { ip: name, tcpPort: 6379, tlsPort: 0, busPort: 16379 };
    this.createView = createView;
    this.host = deployment.network.add(name, (host) => this.boot(host));
  }

  get view() {
    return this.machine.view;
  }

  get offset() {
    return this.data.offset;
  }

  /** Gives the machine an event, as a command or a socket would. */
  handle(event) {
    const { machine, deployment } = this;
    for (const action of machine.step(deployment.simulation.nowMs, () => event(machine))) this.perform(action);
    if (machine.wakeMs >= this.timerMs) return;
    const dueMs = machine.wakeMs;
    this.timerMs = dueMs;
    this.host.after(dueMs - machine.nowMs, () => {
      if (this.timerMs !== dueMs) return;
      this.timerMs = Infinity;
      this.handle(() => machine.tick());
    });
  }

  boot(host) {
    const { simulation, settings } = this.deployment;
    const { nowMs } = simulation;
    const view =
      this.file === undefined
        ? (this.createView?.() ?? new View(new ClusterNode(simulation.random.hex(40), NO_ADDRESS)))
        : parseNodesFile(this.file.split('\n'), false, nowMs);
    Object.assign(this, { host, timerMs: Infinity, isSaveScheduled: false, isPaused: false });
    this.follow(view.myself.master?.address.ip, true);
    this.machine = new Machine({
      view,
      settings: { ...settings, address: { ...this.address, ip: '' } },
      replication: this,
      random: () => simulation.random.fraction(),
      nowMs,
    });
    this.handle(({ availability }) => {
      availability.start();
      view.touch(Urgency.Synced);
    });
    return (wire) => new Socket(this, this.machine.links.accept(wire.peer, this.name), wire);
  }

  follow(name, isSameMaster) {
    Object.assign(this, { following: name, isLinkUp: false, isRefusing: false, isHolding: isSameMaster });
  }

  perform(action) {
    const { deployment } = this;
    switch (action.kind) {
      case 'save':
        return this.save(action.urgency);
      case 'connect':
        action.link.wire = this.host.connect(action.address.ip, new Socket(this, action.link));
        return;
      case 'close':
        return action.link.wire.close();
      case 'send':
        deployment.observe(this, action.message, action.links.length);
        for (const link of action.links) link.wire.send(action.message);
        return;
      case 'follow':
        return this.follow(action.address.ip, action.isSameMaster);
      case 'promote':
        deployment.notePromotion(this);
        return this.follow(undefined, false);
      case 'detach':
        return this.follow(undefined, true);
      case 'pauseWrites':
        this.isPaused = action.isPaused;
        return;
      case 'log':
        return deployment.simulation.trace(`${this.name} ${this.view.myself.id.slice(0, 6)}: ${action.text}`);
    }
  }

  save(urgency) {
    if (!this.deployment.hasDisks) return;
    if (urgency > Urgency.Soon) this.file = formatNodesFile(this.view);
    else if (!this.isSaveScheduled) {
      this.isSaveScheduled = true;
      this.host.after(SAVE_DELAY_MS, () => {
        this.isSaveScheduled = false;
        this.save(Urgency.Synced);
      });
    }
  }
}
