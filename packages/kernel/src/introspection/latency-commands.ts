import { type ReplyValue, writeValue } from '@cinnabar/resp';
import { commandGroup } from '../command/declaration.ts';
import { ReplyError } from '../errors.ts';
import { CommandLatencies } from './command-latencies.ts';
import { LatencyMonitor } from './latency-monitor.ts';
import { diagnose, drawGraph } from './latency-report.ts';

const command = commandGroup('server');

const flags = ['admin', 'noscript', 'loading', 'stale'] as const;
const REPORT = { flags, tips: ['nondeterministic_output', 'request_policy:all_nodes', 'response_policy:special'] };

const container = command({ name: 'latency', summary: 'Shows what has held the server up.', arity: -2 });

const latest = command({
  ...REPORT,
  name: 'latency|latest',
  summary: "Returns each event's latest spike, and its worst.",
  arity: 2,
  run({ kernel, reply }) {
    const rows = [...kernel.get(LatencyMonitor).events].map(([name, { spikes, worstEverMs }]) => {
      const { second, ms } = spikes.at(-1)!;
      return [name, second, ms, worstEverMs];
    });
    writeValue(reply, rows);
  },
});

const history = command({
  ...REPORT,
  name: 'latency|history',
  summary: "Returns the time and duration of an event's spikes.",
  syntax: 'event',
  arity: 3,
  run({ args, kernel, reply }) {
    const event = kernel.get(LatencyMonitor).events.get(args.text(2));
    writeValue(reply, event?.spikes.map(({ second, ms }) => [second, ms]) ?? []);
  },
});

const graph = command({
  ...REPORT,
  name: 'latency|graph',
  summary: "Draws an event's spikes.",
  syntax: 'event',
  arity: 3,
  run({ args, kernel, reply }) {
    const event = kernel.get(LatencyMonitor).events.get(args.text(2));
    if (event === undefined) throw new ReplyError(`ERR No samples available for event '${args.excerpt(2)}'`);
    reply.verbatim(drawGraph(args.text(2), event, Math.floor(kernel.nowMs / 1000)));
  },
});

const doctor = command({
  ...REPORT,
  name: 'latency|doctor',
  summary: 'Sums up the spikes, with advice.',
  arity: 2,
  run: ({ kernel, reply }) => reply.verbatim(diagnose(kernel.get(LatencyMonitor), Math.floor(kernel.nowMs / 1000))),
});

const reset = command({
  name: 'latency|reset',
  summary: 'Forgets the spikes of the given events, or of all.',
  syntax: '[event...]',
  arity: -2,
  flags,
  tips: ['request_policy:all_nodes', 'response_policy:agg_sum'],
  run({ args, kernel, reply }) {
    const { events } = kernel.get(LatencyMonitor);
    const names = args.count > 2 ? args.texts(2) : [...events.keys()];
    reply.integer(names.filter((name) => events.delete(name)).length);
  },
});

const histogram = command({
  ...REPORT,
  name: 'latency|histogram',
  summary: 'Returns how long the calls of the given commands took, or of all.',
  syntax: '[command...]',
  arity: -2,
  run({ args, kernel, reply }) {
    const { commands } = kernel;
    const named = args.texts(2).flatMap((name) => commands.find(name) ?? []);
    const wanted = args.count > 2 ? named.flatMap((each) => [each, ...each.subcommands]) : commands.all();
    const histograms = new Map<string, ReplyValue>();
    for (const each of new Set(wanted)) {
      const calls = kernel.get(CommandLatencies).of(each);
      if (calls !== undefined) histograms.set(each.name, { calls: calls.count, histogram_usec: calls.cumulative() });
    }
    writeValue(reply, histograms);
  },
});

export const latencyCommands = [container, latest, history, graph, doctor, reset, histogram];
