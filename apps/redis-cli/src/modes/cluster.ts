import type { Context } from '../connect.ts';
import { Failure } from '../failure.ts';

export function runCluster({ options }: Context): void {
  throw new Failure(`Unknown --cluster subcommand: ${options.modeArgument}`);
}
