/** The CLIENT subcommands of client-side caching. */
import { type Call, CLIENT_FLAGS, commandGroup, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { writeValue } from '@cinnabar/resp';
import type { Tracker, TrackingMode } from './tracker.ts';
import { Tracking } from './tracking.ts';

const command = commandGroup('connection');

const OPTIONS = keywords('redirect', 'prefix', 'bcast', 'optin', 'optout', 'noloop');
const BEFORE_DISABLING = 'before disabling tracking for this client, and then re-enabling it with a different mode.';

interface Options {
  redirect: number;
  readonly prefixes: string[];
  readonly switches: Set<string>;
}

function trackerOf({ kernel, client }: Call): Tracker | undefined {
  return kernel.get(Tracking).trackers.get(client.id);
}

function parseOptions({ kernel, args }: Call): Options {
  const options: Options = { redirect: 0, prefixes: [], switches: new Set() };
  for (let i = 3; i < args.count; i++) {
    const option = args.lookUp(i, OPTIONS);
    const takesValue = option === 'redirect' || option === 'prefix';
    if (option === undefined || (takesValue && ++i === args.count)) throw SYNTAX_ERROR;
    if (option === 'prefix') options.prefixes.push(args.text(i));
    else if (option === 'redirect') {
      if (options.redirect !== 0) throw new ReplyError('ERR A client can only redirect to a single other client');
      options.redirect = args.integer(i);
      if (!kernel.clients.connected.has(options.redirect)) {
        throw new ReplyError('ERR The client ID you want redirect to does not exist');
      }
    } else options.switches.add(option);
  }
  return options;
}

function chooseMode({ prefixes, switches }: Options, current: TrackingMode | undefined): TrackingMode {
  const isBroadcast = switches.has('bcast');
  const [opted, secondOpted] = (['optin', 'optout'] as const).filter((mode) => switches.has(mode));
  if (prefixes.length > 0 && !isBroadcast) throw new ReplyError('ERR PREFIX option requires BCAST mode to be enabled');
  if (current !== undefined && (current === 'bcast') !== isBroadcast) {
    throw new ReplyError(`ERR You can't switch BCAST mode on/off ${BEFORE_DISABLING}`);
  }
  if (opted === undefined) return isBroadcast ? 'bcast' : 'default';
  if (isBroadcast) throw new ReplyError('ERR OPTIN and OPTOUT are not compatible with BCAST');
  if (secondOpted !== undefined) throw new ReplyError("ERR You can't specify both OPTIN mode and OPTOUT mode");
  if (current === (opted === 'optin' ? 'optout' : 'optin')) {
    throw new ReplyError(`ERR You can't switch OPTIN/OPTOUT mode ${BEFORE_DISABLING}`);
  }
  return opted;
}

/** If any two overlap, then two that are neighbours in sorted order do. */
function expectNoOverlap(added: readonly string[], existing: Iterable<string>): void {
  const all = [...added, ...existing];
  const order = [...all.keys()].sort((a, b) => (all[a]! < all[b]! ? -1 : 1));
  for (let i = 1; i < order.length; i++) {
    const [a, b] = [order[i - 1]!, order[i]!];
    const [first, second] = [Math.min(a, b), Math.max(a, b)];
    if (first >= added.length || !all[b]!.startsWith(all[a]!)) continue;
    const other = `${second < added.length ? 'another provided' : 'an existing'} prefix '${all[second]}'`;
    throw new ReplyError(
      `ERR Prefix '${all[first]}' overlaps with ${other}. Prefixes for a single client must not overlap.`,
    );
  }
}

function turnOn(call: Call, options: Options): void {
  const tracking = call.kernel.get(Tracking);
  const current = trackerOf(call);
  const mode = chooseMode(options, current?.mode);
  const { prefixes, redirect, switches } = options;
  expectNoOverlap(prefixes, current?.prefixes ?? []);
  const tracker = tracking.enable(call.client);
  tracker.mode = mode;
  tracker.redirect = redirect;
  tracker.isNoLoop = switches.has('noloop');
  tracker.isRedirectBroken = false;
  tracker.isExcepting &&= mode !== 'default';
  if (mode !== 'bcast') return;
  for (const prefix of prefixes.length > 0 ? prefixes : ['']) tracking.broadcasts.join(tracker, prefix);
}

const tracking = command({
  name: 'client|tracking',
  summary: 'Has the server tell the connection when keys that it may have cached change.',
  syntax: '(ON | OFF) [REDIRECT client-id:integer] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]',
  arity: -3,
  flags: CLIENT_FLAGS,
  run(call) {
    const options = parseOptions(call);
    if (call.args.is(2, 'on')) turnOn(call, options);
    else if (call.args.is(2, 'off')) call.kernel.get(Tracking).disable(call.client);
    else throw SYNTAX_ERROR;
    call.reply.ok();
  },
});

const caching = command({
  name: 'client|caching',
  summary: "Opts the next command's keys in to tracking, or out of it.",
  syntax: '(YES | NO)',
  arity: 3,
  flags: CLIENT_FLAGS,
  run(call) {
    const tracker = trackerOf(call);
    if (tracker === undefined) {
      throw new ReplyError(
        'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
      );
    }
    const isYes = call.args.is(2, 'yes');
    if (!isYes && !call.args.is(2, 'no')) throw SYNTAX_ERROR;
    const mode = isYes ? 'optin' : 'optout';
    if (tracker.mode !== mode) {
      throw new ReplyError(
        `ERR CLIENT CACHING ${isYes ? 'YES' : 'NO'} is only valid when tracking is enabled in ${mode.toUpperCase()} mode.`,
      );
    }
    tracker.isExcepting = true;
    call.reply.ok();
  },
});

const getredir = command({
  name: 'client|getredir',
  summary: "Returns the id of the client that gets this one's invalidations: 0 for itself, -1 if tracking is off.",
  arity: 2,
  flags: CLIENT_FLAGS,
  run: (call) => call.reply.integer(trackerOf(call)?.redirect ?? -1),
});

function flagsOf({ mode, isExcepting, isNoLoop, isRedirectBroken }: Tracker): string[] {
  return [
    'on',
    mode !== 'default' && mode,
    isExcepting && (mode === 'optin' ? 'caching-yes' : 'caching-no'),
    isNoLoop && 'noloop',
    isRedirectBroken && 'broken_redirect',
  ].filter((flag) => flag !== false);
}

const trackinginfo = command({
  name: 'client|trackinginfo',
  summary: "Describes the connection's tracking.",
  arity: 2,
  flags: CLIENT_FLAGS,
  run(call) {
    const tracker = trackerOf(call);
    writeValue(call.reply, {
      flags: new Set(tracker === undefined ? ['off'] : flagsOf(tracker)),
      redirect: tracker?.redirect ?? -1,
      prefixes: [...(tracker?.prefixes ?? [])].sort(),
    });
  },
});

export const trackingCommands = [tracking, caching, getredir, trackinginfo];
