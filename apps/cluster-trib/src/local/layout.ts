/** The options that `up` and `drill` share. */
import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { FEWEST_MASTERS, type LocalOptions, TopologyError } from '@cinnabar/topology';
import type { Command } from 'commander';
import { integerFrom } from '../arguments.ts';

export interface LayoutFlags {
  readonly masters?: number;
  readonly replicas?: number;
  readonly timeout?: number;
  readonly minReplicasToAck?: number;
  readonly config?: string[];
  readonly bin?: string;
}

export function withLayoutFlags(command: Command): Command {
  return command
    .option('--masters <n>', 'masters of a cluster (default: 3)', integerFrom(FEWEST_MASTERS, 256))
    .option('--replicas <n>', 'replicas for each master (default: 1 in a cluster, otherwise 2)', integerFrom(0, 16))
    .option('--timeout <ms>', 'the silence after which a master has failed (default: 2000)', integerFrom(100))
    .option(
      '--min-replicas-to-ack <n>',
      'replicas that a write waits for (default: 1 under Sentinel, otherwise 0)',
      integerFrom(0, 16),
    )
    .option('--config <line>', "a line for each server's redis.conf; may be repeated", (line, lines: string[] = []) => [
      ...lines,
      line,
    ])
    .option('--bin <folder>', "another implementation's redis-server and redis-sentinel");
}

/** Where this executable and its siblings are, behind any link that npm made. */
export function ownFolder(): string {
  return dirname(realpathSync(process.argv[1]!));
}

export function layoutOf(kind: LocalOptions['kind'], flags: LayoutFlags) {
  const { masters, replicas, timeout, minReplicasToAck, config } = flags;
  if (masters !== undefined && kind !== 'cluster') throw new TopologyError('Only a cluster has --masters');
  if (timeout !== undefined && kind === 'replica')
    throw new TopologyError('Only Sentinel and a cluster have a --timeout');
  const bin = flags.bin ?? ownFolder();
  return { bin, masters, replicas, minReplicasToAck, config, failureTimeoutMs: timeout };
}
