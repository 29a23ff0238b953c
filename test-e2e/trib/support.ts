import { dirname } from 'node:path';
import { LocalDeployment, type LocalOptions } from '@cinnabar/topology';
import { onTestFinished } from 'vitest';
import type { Implementation } from '../support/executables.ts';
import { type Argument, executable, run } from '../support/index.ts';

export function binOf(implementation: Implementation): string {
  return dirname(executable(implementation));
}

export function trib(args: readonly Argument[], options?: Parameters<typeof run>[2]) {
  return run(executable('cinnabar', 'cluster-trib'), args, options);
}

/** Gives standard output, and throws with all that was printed unless the exit code is 0. */
export async function tribOk(...args: Argument[]): Promise<string> {
  const { code, stdout, stderr } = await trib(args);
  if (code !== 0) throw new Error(`cluster-trib ${args.join(' ')} ended with code ${code}:\n${stdout}${stderr}`);
  return stdout;
}

/** Starts a deployment for the running test. */
export async function deploy(
  implementation: Implementation,
  options: Omit<LocalOptions, 'bin'>,
): Promise<LocalDeployment> {
  const local = await LocalDeployment.start({ bin: binOf(implementation), ...options });
  onTestFinished(() => local.stop());
  return local;
}
