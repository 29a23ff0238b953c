/** What `import ... from 'cinnabar'` gives. */
import { port } from '@cinnabar/kernel';
import { assemble, readConfig } from './assemble.ts';
import { openLog } from './logging/pino-log.ts';

const LOOPBACK = '127.0.0.1';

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

/** Starts a server in this process. It handles no signal, and logs only if given a `loglevel` or a `logfile`. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const settings = { bind: LOOPBACK, save: '', port: options.port ?? 0, ...options.config };
  const config = readConfig({ settings });
  const isLogWanted = (options.config?.loglevel ?? options.config?.logfile) !== undefined;
  const { lifecycle } = assemble(config, isLogWanted ? { log: await openLog(config) } : {});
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
