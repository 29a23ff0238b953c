import { type Fields, type Kernel, Pause } from '@cinnabar/kernel';
import { shutdownTimeout } from '../parameters.ts';
import type { Replica } from './replica.ts';
import type { Replicas } from './replicas.ts';
import type { Source } from './source.ts';

/** Before a shutdown, pauses writes and gives the replicas time to get the last of them. */
export function awaitReplicasAtShutdown(kernel: Kernel, source: Source, replicas: Replicas): void {
  const { config, log } = kernel;
  let endMs: number | undefined;
  kernel.info.add(
    'Server',
    (): Fields => (endMs === undefined ? {} : { shutdown_in_milliseconds: endMs - kernel.nowMs }),
  );

  async function wait(isInSync: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<void> {
    log.notice('Waiting for replicas before shutting down.');
    endMs = kernel.nowMs + timeoutMs;
    kernel.get(Pause).begin('shutdown', 'writes');
    if (source.isOpen) source.askForAcks();
    const cleanUps: (() => void)[] = [];
    await new Promise<void>((resolve) => {
      signal.addEventListener('abort', () => resolve());
      cleanUps.push(
        kernel.after(timeoutMs, resolve),
        replicas.changed.add(() => isInSync() && resolve()),
      );
    });
    for (const cleanUp of cleanUps) cleanUp();
    endMs = undefined;
    // Not before the features that save have had their turn, or a write could slip in between.
    kernel.after(0, () => kernel.get(Pause).end('shutdown'));
  }

  kernel.lifecycle.shuttingDown.add(async ({ now }, signal) => {
    const { offset } = source;
    const all = (): Replica[] => [...replicas.all.values()];
    const lagging = (): Replica[] =>
      all().filter(({ introduction, ackedOffset }) => !introduction.isOld && ackedOffset < offset);
    const timeoutMs = now || kernel.dispatcher.suspension !== undefined ? 0 : config.get(shutdownTimeout) * 1000;
    if (timeoutMs > 0 && lagging().length > 0) await wait(() => lagging().length === 0, timeoutMs, signal);
    if (signal.aborted || replicas.all.size === 0) return;
    for (const { name, ackedOffset } of lagging()) {
      log.notice(`Lagging replica ${name} reported offset ${offset - ackedOffset} behind master.`);
    }
    log.notice(`${replicas.countAt(offset)} of ${replicas.all.size} replicas are in sync when shutting down.`);
  });
}
