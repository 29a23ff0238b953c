import type { Feature, Kernel } from '@cinnabar/kernel';
import { trackingCommands } from './commands.ts';
import { Tracking, trackingTableMaxKeys } from './tracking.ts';

function install(kernel: Kernel): void {
  const tracking = kernel.provide(new Tracking(kernel));
  kernel.info.add('Clients', () => ({ tracking_clients: tracking.trackers.size }));
  kernel.info.add('Stats', () => ({
    tracking_total_keys: tracking.reads?.keyCount ?? 0,
    tracking_total_items: tracking.reads?.readCount ?? 0,
    tracking_total_prefixes: tracking.broadcasts.prefixes.size,
  }));
  kernel.clients.described.add((client, fields) => {
    const tracker = tracking.trackers.get(client.id);
    if (tracker === undefined) return;
    fields.flags += `t${tracker.isRedirectBroken ? 'R' : ''}${tracker.mode === 'bcast' ? 'B' : ''}`;
    fields.redir = tracker.redirect;
  });
}

export const trackingFeature: Feature = { commands: trackingCommands, parameters: [trackingTableMaxKeys], install };
