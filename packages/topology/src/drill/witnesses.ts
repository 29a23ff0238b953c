/** The two ways to follow a failover: sentinels publish each step, and cluster nodes have to be asked. */
import { Slice, slotOf, slotsIn } from '@cinnabar/bytes';
import { mastersOf, readCluster, readClusterInfo, replicasOf } from '../cluster/cluster.ts';
import { readView } from '../cluster/view.ts';
import { type LocalDeployment, SERVICE } from '../local/local-deployment.ts';
import type { NodeProcess } from '../local/node-process.ts';
import { addressOf } from '../nodes/address.ts';
import { onEach } from '../operation.ts';
import type { MilestoneName } from './report.ts';
import { KEY_TAG } from './writer.ts';

export interface Observer {
  /** Only the first mark of a name counts. */
  mark(name: MilestoneName, detail: string): void;
  /** Repeats `look` until the round is over. */
  poll(look: () => Promise<unknown>): void;
}

export interface Witness {
  readonly victim: NodeProcess;
  /** Its cluster id. */
  readonly victimId?: string;
  readonly heirs: readonly NodeProcess[];
  /** Whether a client that looked for the master now could be sent to this server. */
  isNamed(server: NodeProcess): Promise<boolean>;
}

/** The subscriptions end with the sentinels. */
export async function witnessSentinels(local: LocalDeployment, observer: Observer): Promise<Witness> {
  const { connections, sentinels, servers } = local;
  const [victim, ...heirs] = servers;
  await onEach(sentinels, ({ address }) =>
    connections.subscribe(address, '*', (event, message) => {
      const isOfMaster = message.startsWith('master ');
      if (event === '+sdown' && isOfMaster) observer.mark('suspected', `sentinel ${address} finds the master down`);
      if (event === '+odown') observer.mark('agreed', 'a quorum of sentinels agrees');
      if (event === '+elected-leader') observer.mark('election', `sentinel ${address} is elected to lead the failover`);
      const promoted = heirs.find((heir) => message.startsWith(`slave ${local.announcedAddress(heir)} `));
      if (event === '+promoted-slave') observer.mark('promotion', `${promoted?.address} is the new master`);
    }),
  );
  const names = () =>
    onEach(sentinels, ({ address }) => connections.call(address, 'SENTINEL', 'GET-MASTER-ADDR-BY-NAME', SERVICE));
  const isNamed = async (server: NodeProcess) =>
    (await names()).some((name) => addressOf(...(name as [string, string])) === local.announcedAddress(server));
  return { victim: victim!, heirs, isNamed };
}

export async function witnessCluster(local: LocalDeployment, observer: Observer): Promise<Witness> {
  const { connections, servers } = local;
  const cluster = await readCluster(connections, servers[0]!.address);
  const serverAt = (address: string) => servers.find((server) => local.announcedAddress(server) === address)!;
  const slot = slotOf(Slice.of(Buffer.from(KEY_TAG)));
  const master = mastersOf(cluster).find(({ slots }) => slotsIn(slots).includes(slot))!;
  const heirs = replicasOf(cluster, master).map(({ address }) => serverAt(address));
  const voters = mastersOf(cluster).flatMap((other) => (other === master ? [] : serverAt(other.address)));

  for (const { address } of voters.slice(0, 2)) {
    observer.poll(async () => {
      const { flags } = (await readView(connections, address)).nodes.find(({ id }) => id === master.id)!;
      if (flags.includes('fail?') || flags.includes('fail'))
        observer.mark('suspected', `${address} finds the master down`);
      if (flags.includes('fail')) observer.mark('agreed', 'a majority of masters agrees');
    });
  }
  const epochAt = async (address: string) =>
    Number((await readClusterInfo(connections, address)).cluster_current_epoch);
  const firstEpoch = Math.max(...(await onEach(servers, ({ address }) => epochAt(address))));
  const isNamed = async ({ address }: NodeProcess): Promise<boolean> => {
    const [{ myself }, epoch] = await Promise.all([readView(connections, address), epochAt(address)]);
    if (epoch > firstEpoch) observer.mark('election', `the masters vote in epoch ${epoch}`);
    if (myself.slots.length > 0 && myself.id !== master.id) observer.mark('promotion', `${address} is the new master`);
    return myself.slots.length > 0;
  };
  return { victim: serverAt(master.address), victimId: master.id, heirs, isNamed };
}
