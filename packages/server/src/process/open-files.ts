/** Keeps `maxclients` within the process's limit on open files, so that clients cannot leave none for saving the data. */
import { existsSync, readFileSync } from 'node:fs';
import { ConfigError } from '@cinnabar/config';
import { type Kernel, maxclients } from '@cinnabar/kernel';

const LIMITS_FILE = '/proc/self/limits';
/** Node itself holds about 20. The rest are for listeners, logs, snapshots, the AOF and links to other servers. */
const RESERVED_FILES = 64;

/** Node raises the soft limit as far as it can when it starts. Only Linux tells what that came to. */
function openFilesLimit(): number {
  const limits = existsSync(LIMITS_FILE) ? readFileSync(LIMITS_FILE, 'latin1') : '';
  return Number(/^Max open files\s+(\d+)/m.exec(limits)?.[1] ?? Number.POSITIVE_INFINITY);
}

export async function fitClientsToOpenFiles({ config, log }: Kernel): Promise<void> {
  const limit = openFilesLimit();
  const room = limit - RESERVED_FILES;
  const wanted = config.get(maxclients);
  if (room < 1) throw new ConfigError(`A 'ulimit -n' of ${limit} is too low: raise it above ${RESERVED_FILES}.`);
  if (wanted > room) {
    const remedy = `For ${wanted} clients, raise it to ${wanted + RESERVED_FILES}.`;
    log.warning(`maxclients has been reduced to ${room}, since 'ulimit -n' is ${limit}. ${remedy}`);
    await config.set(maxclients, room);
  }
  config.onChange([maxclients], () => {
    const most = openFilesLimit() - RESERVED_FILES;
    if (config.get(maxclients) <= most) return;
    throw new ConfigError(
      `The operating system is not able to handle the specified number of clients, try with ${most}`,
    );
  });
}
