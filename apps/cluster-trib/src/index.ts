import type { ConnectOptions } from '@cinnabar/topology';
import { Command } from 'commander';
import { addClusterCommands } from './cluster/index.ts';
import { Session } from './session.ts';

/**
 * Runs `redis-cli --cluster`, and gives the exit code. `words` are the subcommand, its arguments and the `--cluster-*`
 * options, such as `['create', '127.0.0.1:7000', ..., '--cluster-replicas', '1']`. They and the password are ordinary text.
 */
export function runClusterCommand(words: readonly string[], options: ConnectOptions): Promise<number> {
  const session = new Session(new Command('redis-cli --cluster'));
  session.program.description('Manages a cluster. Each option may also be written with cluster-, as in --cluster-yes.');
  session.connectWith(options);
  addClusterCommands(session);
  return session.run(words.map((word) => word.replace(/^--cluster-/, '--')));
}
