import type { Kernel } from '@cinnabar/kernel';
import { shutdownOnSignal } from './parameters.ts';

type StopSignal = keyof typeof shutdownOnSignal;

/** SIGTERM and SIGINT stop the server in good order, and a second SIGINT stops it at once. */
export function handleSignals(kernel: Kernel): void {
  const { config, lifecycle, log } = kernel;
  let isStopping = false;

  async function shutDown(signal: StopSignal): Promise<void> {
    isStopping = true;
    log.warning(`Received ${signal} scheduling shutdown...`);
    // A command that is part-way through has left data that must not be saved.
    if (kernel.dispatcher.suspension?.busy !== undefined)
      log.warning('Waiting for the running script to end or be killed. SHUTDOWN NOSAVE does not wait.');
    while (kernel.dispatcher.suspension !== undefined) await commandEnd(kernel);
    const words = config.get(shutdownOnSignal[signal]);
    const save = words.includes('save') || (words.includes('nosave') ? false : undefined);
    try {
      await lifecycle.shutDown({ save, now: words.includes('now'), force: words.includes('force') });
    } catch (error) {
      log.warning(`Errors trying to shut down the server: ${(error as Error).message}`);
      isStopping = false;
    }
  }

  process.on('SIGTERM', () => isStopping || shutDown('SIGTERM'));
  process.on('SIGINT', () => {
    if (!isStopping) return shutDown('SIGINT');
    log.warning('You insist... exiting now.');
    process.exit(1);
  });
  // The server outlives the terminal that it was started from.
  process.on('SIGHUP', () => {});
}

/** Not the next tick, which may never fall between two scripts of a client that sends one after another. */
function commandEnd({ dispatcher }: Kernel): Promise<void> {
  return new Promise((resolve) => dispatcher.afterCommand(resolve));
}
