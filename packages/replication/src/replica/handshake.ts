import { type Kernel, Tls } from '@cinnabar/kernel';
import type { RespClient } from '@cinnabar/net';
import { parseInfo, ServerError, toPlainReply, type Word } from '@cinnabar/resp';
import { type Lineage, lineageOf } from '../lineage.ts';
import { loginCommand } from '../outbound.ts';
import { replicaAnnounceIp, replicaAnnouncePort } from '../parameters.ts';

/** Valkey sends its own snapshot format, the only one of its with field TTLs, to a replica that claims this version. */
const VALKEY_VERSION = '9.0.0';

/** Logs in and introduces this replica. Returns the master's lineage, unless it will not tell. */
export async function shakeHands(kernel: Kernel, master: RespClient): Promise<Lineage | undefined> {
  const { config } = kernel;
  const ask = async (...words: Word[]): Promise<unknown> => toPlainReply(await master.send(words));
  const pong = await ask('PING');
  // A master that has stood down must still hear from a replica that now accepts its data.
  if (pong instanceof ServerError && !/^(NOAUTH|NOPERM|READONLY|ERR operation not permitted)/.test(pong.message)) {
    throw new Error(`Error reply to PING from master: '${pong.message}'`);
  }
  const login = loginCommand(kernel);
  const loggedIn = login && (await ask(...login));
  if (loggedIn instanceof ServerError) throw new Error(`Unable to AUTH to MASTER: ${loggedIn.message}`);

  // An older master refuses some of these, which does no harm.
  const ip = config.get(replicaAnnounceIp);
  const [ownAccount] = await Promise.all([
    ask('REPLCONF', 'lineage', '?'),
    ask('REPLCONF', 'listening-port', config.get(replicaAnnouncePort) || kernel.get(Tls).portFor('replication')),
    ip !== '' && ask('REPLCONF', 'ip-address', ip),
    ask('REPLCONF', 'version', VALKEY_VERSION),
  ]);
  // Ours answers the first even to a user who may not run INFO.
  const account = ownAccount instanceof ServerError ? await ask('INFO') : ownAccount;
  return account instanceof ServerError ? undefined : lineageOf(parseInfo(String(account)));
}
