/**
 * Hello messages, by which sentinels find each other and spread the outcome of a failover:
 *
 *   ip,port,id,current-epoch,master-name,master-ip,master-port,config-epoch
 *
 * The configuration with the highest epoch wins.
 */
import type { Context } from './context.ts';
import type { Group } from './group.ts';
import type { Instance, Peer } from './instances.ts';
import { HELLO_CHANNEL } from './link.ts';
import { type Address, parseAddress } from './names.ts';

/** Leaves room to count on from any epoch that is accepted. */
export function parseEpoch(word: string | undefined): number | undefined {
  return /^\d{1,15}$/.test(word ?? '') ? Number(word) : undefined;
}

export function sayHello(group: Group, instance: Instance): void {
  const { context } = group;
  const { settings, names } = context;
  const { link, greeted } = instance;
  const { connection, localIp } = link.commands;
  if (!link.hasRoom) return;
  if (greeted && greeted.connection === connection && !context.isDue(greeted.ms + context.timing['publish-period']))
    return;
  instance.greeted = { connection, ms: context.nowMs };
  const own = [settings['announce-ip'] || localIp, settings['announce-port'] || context.own.port, context.id];
  const master = [group.name, ...names.words(group.namedMaster.address), group.configEpoch];
  link.send(['PUBLISH', HELLO_CHANNEL, [...own, context.currentEpoch, ...master].join(',')]);
  group.wake();
}

export function hearHello(context: Context, hello: string): void {
  const words = hello.split(',', 9);
  const [, , id, , name] = words;
  const group = words.length === 8 ? context.groups.get(name!) : undefined;
  if (group === undefined || !id || id === context.id) return;
  const address = parseAddress(words[0], words[1]);
  const master = parseAddress(words[5], words[6]);
  const currentEpoch = parseEpoch(words[3]);
  const configEpoch = parseEpoch(words[7]);
  if (!address || !master || currentEpoch === undefined || configEpoch === undefined) return;
  if (!context.names.admits(address)) return;

  const peer = recognise(group, id, address);
  peer.heardMs = context.nowMs;
  group.raiseEpoch(Math.max(currentEpoch, configEpoch));
  if (configEpoch > group.configEpoch && context.names.admits(master)) adopt(group, peer, master, configEpoch);
}

/** One id has one address, and one address one id, or a sentinel would count twice towards a majority. */
function recognise(group: Group, id: string, address: Address): Peer {
  const { context } = group;
  const known = group.peers.find((peer) => peer.id === id);
  if (known !== undefined && context.names.same(known.address, address)) return known;

  const replaced = group.peers.find((peer) => context.names.same(peer.address, address));
  if (replaced !== undefined) group.announce('notice', '+sentinel-invalid-addr', replaced);
  let movedCount = 0;
  for (const each of context.groups.values()) {
    const outdated = each.peers.filter((peer) => peer.id === known?.id || peer.id === replaced?.id);
    for (const peer of outdated) each.removePeer(peer);
    if (each === group || !outdated.some((peer) => peer.id === id)) continue;
    each.addPeer(id, address);
    movedCount++;
  }
  context.persist();
  const peer = group.addPeer(id, address);
  if (known === undefined) {
    group.announce('notice', '+sentinel', peer);
    return peer;
  }
  group.announce(
    'notice',
    '+sentinel-address-switch',
    group.master,
    `ip ${address.host} port ${address.port} for ${id}`,
  );
  if (movedCount > 0) {
    group.announce('notice', '+sentinel-address-update', peer, `${movedCount} additional matching instances`);
  }
  return peer;
}

function adopt(group: Group, peer: Peer, address: Address, configEpoch: number): void {
  const { context } = group;
  const old = group.master.address;
  group.configEpoch = configEpoch;
  context.persist();
  if (context.names.same(old, address)) {
    if (group.failover !== undefined && group.failover.epoch <= configEpoch) group.failover = undefined;
    return group.wake();
  }
  group.announce('warning', '+config-update-from', peer);
  group.switchTo(address);
  group.reconfigureClients('observer', old, address);
}
