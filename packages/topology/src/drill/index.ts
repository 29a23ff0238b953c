/** Failover drills. They are an entry of their own, since only they need ioredis. */
import {
  DEFAULT_FAILURE_TIMEOUT_MS,
  defaultReplicas,
  LocalDeployment,
  type LocalOptions,
} from '../local/local-deployment.ts';
import type { Fields } from '../nodes/replies.ts';
import { TopologyError } from '../operation.ts';
import type { DrillResult, Fault, RoundResult, Setup } from './report.ts';
import { type DrillOperation, Round } from './round.ts';
import { Switchboard } from './switchboard.ts';

export * from './report.ts';

type Layout = Pick<LocalOptions, 'bin' | 'masters' | 'replicas' | 'failureTimeoutMs' | 'minReplicasToAck' | 'config'>;

export interface DrillOptions extends Layout, DrillOperation {
  readonly kind: Setup['kind'];
  readonly fault: Fault;
  readonly rounds: number;
}

function nameServer(info: Fields): string {
  const name = ['Cinnabar', 'Valkey'].find((product) => `${product.toLowerCase()}_version` in info) ?? 'Redis';
  return `${name} ${info[`${name.toLowerCase()}_version`]}`;
}

function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return Math.round((sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2);
}

/** Each round has a deployment of its own, so that none is slowed by the last one's back-off. */
export async function runDrill(options: DrillOptions): Promise<DrillResult> {
  const { kind, fault, replicas = defaultReplicas(kind), failureTimeoutMs = DEFAULT_FAILURE_TIMEOUT_MS } = options;
  const fewestReplicas = (options.minReplicasToAck ?? 0) + 1;
  if (replicas < fewestReplicas) {
    throw new TopologyError(
      `The drill needs ${fewestReplicas} replica(s): one to promote, and any that must acknowledge its writes`,
    );
  }
  const rounds: RoundResult[] = [];
  let setup: Setup;
  do {
    const switchboard = new Switchboard();
    const detour = fault === 'partition' ? switchboard.detour.bind(switchboard) : undefined;
    let local: LocalDeployment | undefined;
    try {
      local = await LocalDeployment.start({ ...options, detour });
      const server = nameServer(await local.connections.info(local.servers[0]!.address, 'server'));
      setup = { server, kind, fault, failureTimeoutMs, replicas, minReplicasToAck: local.minReplicasToAck };
      options.report?.({ type: 'round', number: rounds.length + 1, setup });
      const result = await new Round(local, switchboard, setup, options).run();
      options.report?.({ type: 'result', result });
      rounds.push(result);
    } finally {
      await local?.stop();
      switchboard.close();
    }
  } while (rounds.length < options.rounds);

  const total = (field: 'acknowledged' | 'lost') => rounds.reduce((sum, round) => sum + round[field], 0);
  const medianDowntimeMs = median(rounds.map(({ downtimeMs }) => downtimeMs));
  return { ...setup, rounds, medianDowntimeMs, acknowledged: total('acknowledged'), lost: total('lost') };
}
