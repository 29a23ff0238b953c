import type { Network } from './network.ts';

export type Fault = 'delay' | 'loss' | 'partition' | 'cut' | 'pause' | 'restart';

interface FaultPlan {
  /** Every fault has been undone by the end of this time. */
  readonly forMs: number;
  readonly meanGapMs: number;
  readonly longestMs: number;
  /** All, unless given. A partition splits the hosts in two; a cut parts one pair. */
  readonly kinds?: readonly Fault[];
  /** The hosts that may be paused or restarted at this moment: all, unless given. */
  readonly victims?: (kind: 'pause' | 'restart') => readonly string[];
}

const ALL_FAULTS: readonly Fault[] = ['delay', 'loss', 'partition', 'cut', 'pause', 'restart'];

/** Schedules random faults, which may overlap. */
export function injectFaults<Message>(network: Network<Message>, plan: FaultPlan): void {
  const { simulation } = network;
  const { random } = simulation;
  const nextGapMs = () => random.between(1, 2 * plan.meanGapMs);
  const calmDelayMs = network.maxDelayMs;
  for (let atMs = nextGapMs(); atMs < plan.forMs; atMs += nextGapMs()) {
    const durationMs = Math.min(random.between(1, plan.longestMs), plan.forMs - atMs);
    simulation.after(atMs, () => {
      const fault = begin(random.pick(plan.kinds ?? ALL_FAULTS));
      if (fault === undefined) return;
      simulation.trace(`FAULT ${fault.description} for ${durationMs} ms`);
      simulation.after(durationMs, () => {
        simulation.trace(`OVER ${fault.description}`);
        fault.undo();
      });
    });
  }

  function begin(kind: Fault): { description: string; undo: () => void } | undefined {
    const names = [...network.hosts.keys()];
    switch (kind) {
      case 'delay':
        network.maxDelayMs = random.between(calmDelayMs, plan.longestMs / 8);
        return { description: `delay up to ${network.maxDelayMs} ms`, undo: () => (network.maxDelayMs = calmDelayMs) };
      case 'loss':
        network.lossRate = random.between(1, 20) / 100;
        return { description: `loss of ${network.lossRate}`, undo: () => (network.lossRate = 0) };
      case 'partition': {
        const side = names.filter(() => random.chance(0.35));
        return { description: `partition of ${side.join(' ')}`, undo: network.partition(side) };
      }
      case 'cut': {
        const pair = [random.pick(names), random.pick(names)];
        const undo = network.cut((from, to) => from !== to && pair.includes(from) && pair.includes(to));
        return { description: `cut of ${pair.join(' from ')}`, undo };
      }
      case 'pause':
      case 'restart': {
        const host = network.hosts.get(random.pick(plan.victims?.(kind) ?? names));
        if (!host?.isRunning) return undefined;
        if (kind === 'pause') host.pause();
        else host.crash();
        return {
          description: `${kind} of ${host.name}`,
          undo: () => (kind === 'pause' ? host.resume() : host.start()),
        };
      }
    }
  }
}
