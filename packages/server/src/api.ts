/** What `import ... from 'cinnabar'` gives. */
import { port } from '@cinnabar/kernel';
import { Persistence } from '@cinnabar/persistence';
import { assemble, readConfig } from './assemble.ts';
import { openLog } from './logging/pino-log.ts';

const LOOPBACK = '127.0.0.1';
/** The settings by which a caller asks for data files. */
const DATA_SETTINGS = ['dir', 'dbfilename', 'save', 'appendonly'];

export interface ServerOptions {
  /** The TCP port on 127.0.0.1. The default, 0, picks a free one. */
  readonly port?: number;
  /** Any other settings, by their names in redis.conf: `{ databases: 4, requirepass: 'secret' }`. */
  readonly config?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;
}

export interface Server {
  readonly port: number;
  /** `redis://127.0.0.1:<port>` */
  readonly url: string;
  /** Closes every connection and frees the data. Rejects if the server had stopped on a fault. */
  close(): Promise<void>;
}

/**
 * Starts a server in this process. It handles no signal, logs only if given a `loglevel` or a `logfile`, and loads data
 * only if given a `dir`, a `dbfilename`, `save` points or `appendonly`.
 */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const settings = { bind: LOOPBACK, save: '', port: options.port ?? 0, ...options.config };
  const config = readConfig({ settings });
  const isLogWanted = (options.config?.loglevel ?? options.config?.logfile) !== undefined;
  const kernel = assemble(config, isLogWanted ? { log: await openLog(config) } : {});
  const { lifecycle } = kernel;
  kernel.get(Persistence).loadsAtStart = DATA_SETTINGS.some((name) => options.config?.[name]);
  await lifecycle.start({ picksFreePort: true });
  return {
    port: config.get(port),
    url: `redis://${LOOPBACK}:${config.get(port)}`,
    async close() {
      await lifecycle.shutDown();
      const fault = await lifecycle.stopped;
      if (fault !== undefined) throw fault;
    },
  };
}
