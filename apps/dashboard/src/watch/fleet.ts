/** All the deployments that the dashboard was given, and the rhythm in which they are looked at. */
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../refusal.ts';
import type { Settings } from '../settings.ts';
import { Site, type SiteView } from './site.ts';

export interface FleetView {
  readonly isReadOnly: boolean;
  readonly sites: readonly SiteView[];
}

/** Each look costs every node a few commands, so they are frequent only while a page is open. */
const WATCHED_POLL_MS = 300;
const IDLE_POLL_MS = 1000;
const SAVE_MS = 30_000;

export class Fleet {
  private readonly sites: readonly Site[];
  private readonly looks = new EventEmitter().setMaxListeners(0);
  private watcherCount = 0;
  private isClosed = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: (line: string) => void,
  ) {
    this.sites = settings.seeds.map((seed, id) => new Site(id, seed, settings, log));
  }

  start(): void {
    for (const site of this.sites) void this.follow(site);
    setInterval(() => this.save(), SAVE_MS).unref();
  }

  site(id: number): Site {
    const site = this.sites[id];
    if (site === undefined) throw new Refusal('There is no such deployment.', 404);
    return site;
  }

  /** Several URLs may lead to one deployment. The first that has reached it stands for it. */
  distinctSites(): Site[] {
    const standsFor = (other: Site, site: Site) => (other.id < site.id || !site.isFound) && other.includes(site);
    return this.sites.filter((site) => !this.sites.some((other) => standsFor(other, site)));
  }

  async *watch(): AsyncGenerator<FleetView> {
    this.watcherCount++;
    try {
      for (;;) {
        yield { isReadOnly: this.settings.isReadOnly, sites: this.distinctSites().map((site) => site.view()) };
        await Promise.all([once(this.looks, 'look'), sleep(WATCHED_POLL_MS / 3)]);
      }
    } finally {
      this.watcherCount--;
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.sites.map((site) => site.jobs.stop()));
    this.save();
  }

  private save(): void {
    for (const site of this.distinctSites()) site.save();
  }

  private async follow(site: Site): Promise<void> {
    while (!this.isClosed) {
      if (this.distinctSites().includes(site)) {
        await site.look().catch((error: Error) => this.log(`Looking at ${site.seed.name} failed: ${error.stack}`));
        this.looks.emit('look');
      }
      await sleep(this.watcherCount > 0 ? WATCHED_POLL_MS : IDLE_POLL_MS);
    }
  }
}
