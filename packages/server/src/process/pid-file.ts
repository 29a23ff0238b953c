import { unlinkSync, writeFileSync } from 'node:fs';
import { describeSystemError } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import { daemonize, pidfile } from './parameters.ts';

const DAEMON_PID_FILE = '/var/run/redis.pid';

/**
 * Writes the file only once the server has its port, so that a second start by mistake leaves the first one's alone.
 * As in Redis, a file that cannot be written is no reason to stop: the stock redis.conf names one that only root can.
 */
export function keepPidFile({ config, lifecycle, log }: Kernel): void {
  const name = config.get(pidfile) || (config.get(daemonize) ? DAEMON_PID_FILE : undefined);
  if (name === undefined) return;
  const path = config.resolvePath(name);
  const attempt = (verb: string, action: () => void): boolean => {
    try {
      action();
      return true;
    } catch (error) {
      log.warning(`Failed to ${verb} PID file ${path}: ${describeSystemError(error)}`);
      return false;
    }
  };
  lifecycle.starting.add(() => {
    if (!attempt('write', () => writeFileSync(path, `${process.pid}\n`))) return;
    lifecycle.stopping.add(() => attempt('remove', () => unlinkSync(path)));
  });
}
