/** A server that holds every type of data and has run every command, which changes what V8 makes of shared code. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchServer, Contender } from '../contender.ts';
import { Pipelines, toBatches } from '../pipelines.ts';
import { CASES, CATEGORIES, type Case, WITHOUT_CASE } from './cases.ts';
import { fillCommands, placeOf, SIZES, type Size, type Type } from './data.ts';
import { makeRun, mostRequests, type Run } from './runs.ts';

const SEASONING_REQUESTS = { small: 256, large: 8 };
const fills = new Map<Size, Buffer[]>();

export const casesOf = (size: Size): Case[] => CASES.filter(({ onlySmall }) => !onlySmall || size === SIZES.small);

export class SeasonedServer {
  private readonly pipelines = new Map<Size, Pipelines>();

  private constructor(readonly server: BenchServer) {}

  static async start(contender: Contender): Promise<SeasonedServer> {
    // With these, Valkey would free on another thread, later, in some other command's time.
    const args = ['--lazyfree-lazy-user-del', 'no', '--lazyfree-lazy-server-del', 'no'];
    const seasoned = new SeasonedServer(await contender.start({ args, isKept: true }));
    if (contender.role === 'ours') await seasoned.checkCoverage();
    for (const name of ['small', 'large'] as const) {
      const size = SIZES[name];
      await seasoned.fill(size);
      for (const spec of casesOf(size)) {
        const requests = Math.min(SEASONING_REQUESTS[name], mostRequests(spec, size));
        await seasoned.cpuNs(size, makeRun(spec, size, requests, await seasoned.dump(size, spec)));
      }
    }
    return seasoned;
  }

  async fill(size: Size): Promise<void> {
    if (this.pipelines.has(size)) return;
    if (!fills.has(size)) fills.set(size, toBatches(fillCommands(size)));
    const pipelines = await Pipelines.open(this.server.process.port, size.protocol);
    await pipelines.sendInOrder(fills.get(size)!);
    this.pipelines.set(size, pipelines);
  }

  /** The payload that a case restores, if it does. */
  async dump(size: Size, { type, call }: { type: Type; call: string }): Promise<Buffer | undefined> {
    if (!call.includes('$dump')) return undefined;
    const reply = await this.server.client.send('DUMP', placeOf(size, type, 0).key);
    return 'bytes' in reply ? reply.bytes : undefined;
  }

  /** Sends a run and undoes it. The time of the run includes whatever it left for the background. */
  async cpuNs(size: Size, { calls, undos }: Run): Promise<number> {
    const pipelines = this.pipelines.get(size)!;
    const ns = await this.server.cpuNs(async () => {
      await pipelines.send(calls);
      await this.settle();
    });
    if (undos.length > 0) await pipelines.send(undos).then(() => this.settle());
    return ns;
  }

  async errorCount(): Promise<number> {
    return Number((await this.server.client.info('stats')).total_error_replies);
  }

  private async settle(): Promise<void> {
    while (this.server.isRunning()) await sleep(0);
  }

  private async checkCoverage(): Promise<void> {
    const covered = new Set(
      CASES.flatMap(({ call }) =>
        [call.split(' ', 1), call.split(' ', 2)].map((words) => words.join('|').toLowerCase()),
      ),
    );
    for (const category of CATEGORIES) {
      const names = await this.server.client.call<string[]>('COMMAND', 'LIST', 'FILTERBY', 'ACLCAT', category);
      const missing = names.filter((name) => !covered.has(name) && !WITHOUT_CASE.test(name));
      if (missing.length > 0) throw new Error(`bench/src/commands/cases.ts has no case for ${missing.join(', ')}`);
    }
  }
}
