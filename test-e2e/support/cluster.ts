/** Forms clusters of server processes with plain commands. */
import { readdirSync, rmSync } from 'node:fs';
import type { Argument, Client } from './client.ts';
import { eventually } from './eventually.ts';
import { launch } from './index.ts';
import type { LaunchOptions, ServerProcess } from './server-process.ts';

const NODE_TIMEOUT_MS = 1000;

export interface Member {
  readonly server: ServerProcess;
  readonly id: string;
  client: Client;
}

export async function launchMember({ args = [], ...options }: LaunchOptions = {}): Promise<Member> {
  const settings = ['--cluster-enabled', 'yes', '--cluster-node-timeout', NODE_TIMEOUT_MS, '--save', ''];
  const server = await launch({ ...options, args: [...settings, '--repl-diskless-sync-delay', 0, ...args] });
  const client = await server.connect();
  return { server, client, id: String(await client.call('CLUSTER', 'MYID')) };
}

/** The words of the line that `member` has for `subject` in CLUSTER NODES. */
export async function lineOf(member: Member, subject: Member): Promise<string[]> {
  const lines = String(await member.client.call('CLUSTER', 'NODES')).split('\n');
  return lines.find((line) => line.startsWith(subject.id))?.split(' ') ?? [];
}

export async function untilUp(members: readonly Member[]): Promise<void> {
  for (const { client } of members)
    await eventually(async () => /state:ok/.test(`${await client.call('CLUSTER', 'INFO')}`));
}

export async function untilFollowing(replica: Member, master: Member): Promise<void> {
  await eventually(async () => {
    const info = await replica.client.info('replication');
    return info.master_link_status === 'up' && info.master_port === `${master.server.port}`;
  });
}

export async function meet(member: Member, { server }: Member): Promise<void> {
  await member.client.call('CLUSTER', 'MEET', server.host, server.port);
}

/** Makes `replica` follow `master`, and waits until all the `members` know. */
export async function attach(replica: Member, master: Member, members: readonly Member[]): Promise<void> {
  await eventually(() => replica.client.call('CLUSTER', 'REPLICATE', master.id));
  await untilFollowing(replica, master);
  for (const member of members) await eventually(async () => (await lineOf(member, replica))[3] === master.id);
}

/** The first `masterCount` share the slots evenly, and the others are dealt out to them as replicas. */
export async function formCluster(members: readonly Member[], masterCount: number): Promise<void> {
  const boundary = (index: number): number => Math.round((16384 * index) / masterCount);
  for (const [index, { client }] of members.entries()) {
    await client.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    if (index < masterCount) await client.call('CLUSTER', 'ADDSLOTSRANGE', boundary(index), boundary(index + 1) - 1);
  }
  for (const member of members.slice(1)) await meet(members[0]!, member);
  await Promise.all(
    members.slice(masterCount).map((replica, index) => attach(replica, members[index % masterCount]!, members)),
  );
  await untilUp(members);
}

export async function launchCluster(
  masterCount: number,
  replicaCount: number,
  args: Argument[] = [],
): Promise<Member[]> {
  const members = await Promise.all(Array.from({ length: masterCount + replicaCount }, () => launchMember({ args })));
  await formCluster(members, masterCount);
  return members;
}

/** Kills it, and starts it at the same address with none of its files. */
export async function restartAsNew(member: Member): Promise<void> {
  const { server } = member;
  await server.kill();
  for (const name of readdirSync(server.dir)) rmSync(server.file(name), { recursive: true });
  await server.start();
  member.client = await server.connect();
}

export async function moveSlot(slot: number, source: Member, target: Member): Promise<void> {
  await target.client.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id);
  await source.client.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id);
  for (;;) {
    const keys = (await source.client.call('CLUSTER', 'GETKEYSINSLOT', slot, 10)) as string[];
    if (keys.length === 0) break;
    await source.client.call('MIGRATE', target.server.host, target.server.port, '', 0, 10_000, 'KEYS', ...keys);
  }
  for (const { client } of [target, source]) await client.call('CLUSTER', 'SETSLOT', slot, 'NODE', target.id);
}
