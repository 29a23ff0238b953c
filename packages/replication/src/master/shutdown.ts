import { type Kernel, Pause, type ShutdownOptions } from '@cinnabar/kernel';
import { shutdownTimeout } from '../parameters.ts';
import type { Replicas } from './replicas.ts';
import type { Source } from './source.ts';

/** Before a shutdown, pauses writes and gives the replicas time to get the last of them. */
export async function awaitReplicas(
  kernel: Kernel,
  source: Source,
  replicas: Replicas,
  { now }: ShutdownOptions,
  signal: AbortSignal,
): Promise<void> {
  const { config, log } = kernel;
  const { offset } = source;
  const expected = (): number => [...replicas.all.values()].filter(({ introduction }) => !introduction.isOld).length;
  const timeoutMs = now ? 0 : config.get(shutdownTimeout) * 1000;
  if (timeoutMs > 0 && replicas.countAt(offset) < expected() && kernel.dispatcher.suspension === undefined) {
    log.notice('Waiting for replicas before shutting down.');
    kernel.get(Pause).begin('shutdown', 'writes');
    if (source.isOpen) source.askForAcks();
    const cleanUps: (() => void)[] = [];
    await new Promise<unknown>((resolve) => {
      signal.addEventListener('abort', resolve);
      cleanUps.push(
        kernel.after(timeoutMs, () => resolve(undefined)),
        replicas.changed.add(() => replicas.countAt(offset) >= expected() && resolve(undefined)),
      );
    });
    for (const cleanUp of cleanUps) cleanUp();
    // After the features that save, which follow in this same turn, so that no write slips in between.
    kernel.after(0, () => kernel.get(Pause).end('shutdown'));
  }
  if (signal.aborted || replicas.all.size === 0) return;
  for (const { name, ackedOffset } of replicas.all.values()) {
    if (ackedOffset < offset)
      log.notice(`Lagging replica ${name} reported offset ${offset - ackedOffset} behind master.`);
  }
  log.notice(`${replicas.countAt(offset)} of ${replicas.all.size} replicas are in sync when shutting down.`);
}
