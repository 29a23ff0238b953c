/** A drill as it happens: a timeline that stays, and under it the nodes and a moving chart of the writes. */
import type {
  DrillEvent,
  DrillResult,
  Milestone,
  MilestoneName,
  NodeState,
  RoundResult,
  Setup,
} from '@cinnabar/topology/drill';
import { formatCount, type Terminal } from '../terminal.ts';

type Colour = 'red' | 'yellow' | 'cyan' | 'green';

const MILESTONES: Readonly<Record<MilestoneName, { colour: Colour; sentinel: string; cluster?: string }>> = {
  fault: { colour: 'red', sentinel: 'fault' },
  suspected: { colour: 'yellow', sentinel: '+sdown', cluster: 'pfail' },
  agreed: { colour: 'yellow', sentinel: '+odown', cluster: 'fail' },
  election: { colour: 'cyan', sentinel: 'election' },
  promotion: { colour: 'cyan', sentinel: 'promotion' },
  'first-write': { colour: 'green', sentinel: 'first write' },
  return: { colour: 'cyan', sentinel: 'return' },
  rejoin: { colour: 'green', sentinel: 'rejoin' },
};
const BARS = '▁▂▃▄▅▆▇█';
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const CHART_WIDTH = 60;

function formatMs(ms: number): string {
  return `${formatCount(ms)} ms`;
}

/** What this setup promises in the face of this fault. */
function promiseOf({ server, fault, minReplicasToAck }: Setup): string {
  if (!server.startsWith('Cinnabar'))
    return `${server} replicates asynchronously, so any of these faults may lose writes.`;
  if (minReplicasToAck > 0)
    return `With min-replicas-to-ack ${minReplicasToAck}, no fault of one node loses an acknowledged write.`;
  if (fault !== 'partition') return 'While a replica keeps up, this fault loses no acknowledged write.';
  return 'A master that is cut off goes on acknowledging. To lose nothing, use --replicas 2 --min-replicas-to-ack 1.';
}

export class DrillDisplay {
  private kind: Setup['kind'] = 'sentinel';
  private activity = '';
  private nodes: readonly NodeState[] = [];
  /** Writes acknowledged so far, at each tick. */
  private totals: { count: number; atMs: number }[] = [];

  constructor(
    private readonly terminal: Terminal,
    private readonly roundCount: number,
  ) {}

  show(event: DrillEvent): void {
    if (event.type === 'round') this.beginRound(event.number, event.setup);
    else if (event.type === 'milestone') this.printMilestone(event.milestone);
    else if (event.type === 'result') return this.endRound(event.result);
    else if (event.type === 'step') this.activity = event.message;
    else if (event.type === 'tick') {
      this.nodes = event.nodes;
      this.totals.push({ count: event.acknowledged, atMs: performance.now() });
    }
    this.redraw();
  }

  conclude(result: DrillResult): void {
    const { terminal } = this;
    const { bold, dim, green, red } = terminal.colors;
    const { rounds, lost, acknowledged, medianDowntimeMs } = result;
    const downtimes = rounds.map(({ downtimeMs }) => downtimeMs);
    const spread = `, the median of ${rounds.length} rounds from ${formatCount(Math.min(...downtimes))} to ${formatMs(Math.max(...downtimes))}`;
    const verdict = lost === 0 ? green('✔ No write was lost') : red(`✘ ${formatCount(lost)} writes were lost`);
    terminal.clearStatus();
    terminal.line(
      `\n${bold(verdict)} of ${formatCount(acknowledged)}. Downtime ${bold(formatMs(medianDowntimeMs))}${rounds.length > 1 ? spread : ''}.`,
    );
    terminal.line(dim(`  ${promiseOf(result)}`));
  }

  private beginRound(
    number: number,
    { server, kind, fault, failureTimeoutMs, replicas, minReplicasToAck }: Setup,
  ): void {
    const { bold, dim } = this.terminal.colors;
    this.kind = kind;
    if (number === 1) {
      const timeout = kind === 'cluster' ? 'cluster-node-timeout' : 'down-after-milliseconds';
      const acks = minReplicasToAck > 0 ? `, min-replicas-to-ack ${minReplicasToAck}` : '';
      this.terminal.line(bold(`${server}, ${kind} drill: ${fault}`));
      this.terminal.line(dim(`${replicas} replica(s) to a master, ${timeout} ${failureTimeoutMs}${acks}`));
    }
    this.terminal.line(this.roundCount > 1 ? bold(`\nRound ${number} of ${this.roundCount}`) : '');
  }

  private printMilestone({ name, atMs, detail }: Milestone): void {
    const { colors } = this.terminal;
    const { colour, ...labels } = MILESTONES[name];
    const label = (labels[this.kind] ?? labels.sentinel).padEnd(11);
    this.terminal.line(`${formatMs(atMs).padStart(11)}  ${colors[colour](`● ${label}`)}  ${detail}`);
  }

  private endRound({ failedOver, downtimeMs, rejoinMs, clientStallMs, acknowledged, failed, lost }: RoundResult): void {
    const { terminal } = this;
    const { bold, dim, green, red } = terminal.colors;
    const row = (name: string, value: string, note: string) =>
      terminal.line(`${dim(name.padStart(11))}  ${value}  ${dim(note)}`);
    terminal.clearStatus();
    terminal.line();
    if (terminal.isLive) terminal.line(this.chart(Math.ceil(this.totals.length / CHART_WIDTH), this.totals));
    row(
      'downtime',
      bold(formatMs(downtimeMs)),
      `${failedOver ? '' : 'with no failover; '}ioredis stalled for ${formatMs(clientStallMs)}`,
    );
    if (rejoinMs !== undefined) row('rejoin', formatMs(rejoinMs), 'after its return');
    const errors = failed > 0 ? `; ${formatCount(failed)} more got an error` : '';
    row(
      'lost',
      bold((lost === 0 ? green : red)(formatCount(lost))),
      `of ${formatCount(acknowledged)} acknowledged writes${errors}`,
    );
    this.nodes = [];
    this.totals = [];
  }

  private chart(ticksPerBar: number, totals: DrillDisplay['totals']): string {
    const { dim, green, red } = this.terminal.colors;
    const points = totals.filter((_, at) => at % ticksPerBar === 0);
    const rates = points
      .slice(1)
      .map(({ count, atMs }, at) => (1000 * (count - points[at]!.count)) / (atMs - points[at]!.atMs));
    const peak = Math.max(0, ...rates);
    const bars = rates.map((rate) => (rate === 0 ? red('·') : green(BARS[Math.ceil((rate / peak) * BARS.length) - 1])));
    return `${dim('writes'.padStart(11))}  ${bars.join('')} ${dim(`${formatCount(Math.round(rates.at(-1) ?? 0))}/s`)}`;
  }

  private describe({ address, role, condition }: NodeState): string {
    const { bold, dim, green, red, yellow } = this.terminal.colors;
    const port = address.slice(address.lastIndexOf(':'));
    if (condition === 'unlinked') return yellow(`○ ${port} ${role}`);
    if (condition !== 'ok') return red(`✘ ${port} ${condition}`);
    return role === 'master' ? bold(green(`★ ${port} ${role} `)) : `${green('●')} ${port} ${dim(role)}`;
  }

  private redraw(): void {
    const { terminal, nodes, totals } = this;
    if (!terminal.isLive) return;
    const { cyan, dim } = terminal.colors;
    const lines = [''];
    const list = (title: string, some: NodeState[]) =>
      lines.push(`${dim(title.padStart(11))}  ${some.map((node) => this.describe(node)).join('   ')}`);
    if (nodes.length > 0) {
      list(
        'shard',
        nodes.filter(({ isInShard }) => isInShard),
      );
      list(
        'voters',
        nodes.filter(({ isInShard, role }) => !isInShard && role !== 'replica'),
      );
      lines.push(this.chart(1, totals.slice(-CHART_WIDTH)), '');
    }
    lines.push(`${' '.repeat(10)}${cyan(SPINNER[totals.length % SPINNER.length])}  ${this.activity}`);
    terminal.showStatus(lines.join('\n'));
  }
}
