/** SLOWLOG: the latest commands that ran for longer than `slowlog-log-slower-than`. */
import { INT64_MAX, Slice } from '@cinnabar/bytes';
import { type ReplyValue, writeValue } from '@cinnabar/resp';
import { subcommandSyntaxError } from '../command/command.ts';
import { commandGroup } from '../command/declaration.ts';
import { publicWords } from '../command/secrets.ts';
import type { Call } from '../dispatch/call.ts';
import { ReplyError } from '../errors.ts';
import type { Kernel } from '../kernel.ts';
import { RecentList } from '../recent-list.ts';
import { slowlogEntryMaxArgc, slowlogEntryMaxStringLen, slowlogLogSlowerThan, slowlogMaxLen } from './parameters.ts';

/** A brief command can well take longer than a threshold below this, so sampling would miss some. */
const LOWEST_SAMPLED_THRESHOLD_MS = 1;

function shorten(word: Slice, longest: number): Slice {
  if (word.length <= longest) return word.clone();
  const note = `... (${word.length - longest} more bytes)`;
  return Slice.of(Buffer.concat([word.asBuffer().subarray(0, longest), Buffer.from(note)]));
}

function keptWords(call: Call): ReplyValue[] {
  const { args, kernel } = call;
  const most = kernel.config.get(slowlogEntryMaxArgc);
  const longest = kernel.config.get(slowlogEntryMaxStringLen);
  const count = args.count > most ? most - 1 : args.count;
  const words = publicWords(call, count).map((word) => shorten(word, longest));
  return count < args.count ? [...words, `... (${args.count - count} more arguments)`] : words;
}

export class SlowLog {
  /** As SLOWLOG GET replies them. */
  readonly entries = new RecentList<ReplyValue>();
  private thresholdMs = Infinity;
  private nextId = 0;
  private totals = { count: 0, sumMs: 0, maxMs: 0 };

  constructor({ config, dispatcher: { executor }, info, statisticsReset }: Kernel) {
    config.watch(slowlogMaxLen, (length) => this.entries.limitTo(length));
    config.watch(slowlogLogSlowerThan, (micros) => {
      this.thresholdMs = micros < 0 ? Infinity : micros / 1000;
      executor.setTimesEveryCall(this.thresholdMs < LOWEST_SAMPLED_THRESHOLD_MS);
    });
    executor.timed.add((call, durationMs) => durationMs >= this.thresholdMs && this.add(call, durationMs));
    statisticsReset.add(() => (this.totals = { count: 0, sumMs: 0, maxMs: 0 }));
    info.add('Stats', () => ({
      slowlog_commands_count: this.totals.count,
      slowlog_commands_time_ms_max: this.totals.maxMs.toFixed(2),
      slowlog_commands_time_ms_sum: this.totals.sumMs.toFixed(2),
    }));
  }

  private add(call: Call, durationMs: number): void {
    const { client, command, kernel } = call;
    if (command.has('skip_slowlog') || client.connection === undefined) return;
    const { count, sumMs, maxMs } = this.totals;
    this.totals = { count: count + 1, sumMs: sumMs + durationMs, maxMs: Math.max(maxMs, durationMs) };
    const seconds = Math.floor(kernel.clock.now() / 1000);
    const { remote } = client.connection.endpoints;
    this.entries.add([this.nextId++, seconds, Math.floor(durationMs * 1000), keptWords(call), remote, client.name]);
  }
}

const command = commandGroup('server');

const FLAGS = ['admin', 'loading', 'stale'] as const;
const BAD_COUNT = new ReplyError('ERR count should be greater than or equal to -1');

const container = command({ name: 'slowlog', summary: 'Shows the commands that took long.', arity: -2 });

const get = command({
  name: 'slowlog|get',
  summary: 'Returns the latest entries: 10, or as many as asked for, or with -1 all.',
  syntax: '[count:integer]',
  arity: -2,
  flags: FLAGS,
  tips: ['request_policy:all_nodes', 'nondeterministic_output'],
  run(call) {
    const { args, kernel, reply } = call;
    if (args.count > 3) throw subcommandSyntaxError(call);
    const count = args.count === 3 ? args.integerIn(2, -1, INT64_MAX, BAD_COUNT) : 10;
    writeValue(reply, kernel.get(SlowLog).entries.newest(count === -1 ? Infinity : count));
  },
});

const len = command({
  name: 'slowlog|len',
  summary: 'Counts the entries.',
  arity: 2,
  flags: FLAGS,
  tips: ['request_policy:all_nodes', 'response_policy:agg_sum', 'nondeterministic_output'],
  run: ({ kernel, reply }) => reply.integer(kernel.get(SlowLog).entries.length),
});

const reset = command({
  name: 'slowlog|reset',
  summary: 'Forgets the entries.',
  arity: 2,
  flags: FLAGS,
  tips: ['request_policy:all_nodes', 'response_policy:all_succeeded'],
  run({ kernel, reply }) {
    kernel.get(SlowLog).entries.clear();
    reply.ok();
  },
});

export const slowLogCommands = [container, get, len, reset];
