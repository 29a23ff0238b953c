/**
 * Settings that have no meaning on Node or in this design. They are accepted, with Redis's types and defaults, so that
 * existing files and tools work. Each one's summary is the reason why it changes nothing.
 */
import { INT32_MAX, type Parameter, parameter } from '@cinnabar/config';
import { defaultOnly } from './default-only.ts';

const { boolean, integer, memory, string } = parameter;

const COMPACTION = 'Memory is always compacted between commands.';
const ONE_THREAD = 'Sockets are served by the thread that runs commands.';
const AFFINITY = 'Node cannot pin its threads to CPUs; use taskset.';
const CRASH = 'A crash is always logged with its stack, and ends the process.';
const ACCEPTING = 'Node decides how many connections are accepted at a time.';
const SYSLOG = 'Node cannot write to the syslog socket; log to standard output or a file.';
const OBSOLETE = 'Redis ignores it too.';
const ARRAYS = 'There is no array type.';
const IDEMPOTENCE = 'XADD has no IDMP option.';
const ATOMIC_MIGRATION = 'Slots move with SETSLOT and MIGRATE; there is no CLUSTER MIGRATION.';
const OOM_SCORE = 'There are no child processes to rank against the server; use choom or OOMScoreAdjust.';

const SYSLOG_FACILITIES = ['user', 'local0', 'local1', 'local2', 'local3', 'local4', 'local5', 'local6', 'local7'];

function cpuList(name: string): Parameter<string> {
  return string({ name, aliases: [name.replaceAll('-', '_')], default: '', immutable: true, summary: AFFINITY });
}

function obsolete(name: string): Parameter<string> {
  return string({ name, default: '', fileOnly: true, summary: OBSOLETE });
}

export const inertParameters: readonly Parameter<unknown>[] = [
  integer({ name: 'stream-idmp-duration', default: 100, min: 1, max: 86400, summary: IDEMPOTENCE }),
  integer({ name: 'stream-idmp-maxsize', default: 100, min: 1, max: 10000, summary: IDEMPOTENCE }),
  memory({ name: 'cluster-slot-migration-handoff-max-lag-bytes', default: 2 ** 20, summary: ATOMIC_MIGRATION }),
  integer({ name: 'cluster-slot-migration-write-pause-timeout', default: 10000, summary: ATOMIC_MIGRATION }),
  integer({
    name: 'cluster-compatibility-sample-ratio',
    default: 0,
    max: 100,
    summary: 'A standalone server does not count the commands that a cluster would refuse.',
  }),
  boolean({ name: 'activerehashing', default: true, summary: 'Hash tables grow a page at a time, with no rehash.' }),
  boolean({ name: 'dynamic-hz', default: true, summary: 'The rate of background work does not follow client count.' }),
  integer({ name: 'lookahead', default: 16, min: 1, max: INT32_MAX, summary: 'Commands are parsed in fixed batches.' }),

  ...['eviction', 'expire', 'server-del', 'user-del'].map((cause) =>
    boolean({
      name: `lazyfree-lazy-${cause}`,
      default: false,
      summary: 'A large value is always freed in the background.',
    }),
  ),
  integer({ name: 'active-expire-effort', default: 1, min: 1, max: 10, summary: 'Every key expires on time.' }),

  parameter.enum({
    name: 'sanitize-dump-payload',
    values: ['no', 'yes', 'clients'],
    default: 'no',
    summary: 'RDB and RESTORE data is always checked in depth.',
  }),
  integer({
    name: 'loading-process-events-interval-bytes',
    default: 2 * 1024 * 1024,
    min: 1024,
    max: INT32_MAX,
    hidden: true,
    summary: 'Clients are served after each millisecond of loading.',
  }),

  boolean({
    name: 'replica-lazy-flush',
    aliases: ['slave-lazy-flush'],
    default: false,
    summary: 'The old data is always freed in the background.',
  }),
  memory({
    name: 'replica-full-sync-buffer-limit',
    default: 0,
    summary: 'The master holds the stream during a full sync.',
  }),
  boolean({
    name: 'replica-ignore-disk-write-errors',
    default: false,
    summary: "A replica always goes on applying its master's writes, and repairs its AOF when it can.",
  }),

  boolean({ name: 'activedefrag', default: false, summary: COMPACTION }),
  integer({ name: 'active-defrag-cycle-min', default: 1, min: 1, max: 99, summary: COMPACTION }),
  integer({ name: 'active-defrag-cycle-max', default: 25, min: 1, max: 99, summary: COMPACTION }),
  integer({ name: 'active-defrag-threshold-lower', default: 10, max: 1000, summary: COMPACTION }),
  integer({ name: 'active-defrag-threshold-upper', default: 100, max: 1000, summary: COMPACTION }),
  integer({ name: 'active-defrag-max-scan-fields', default: 1000, min: 1, summary: COMPACTION }),
  memory({ name: 'active-defrag-ignore-bytes', default: 100 * 1024 * 1024, min: 1, summary: COMPACTION }),
  boolean({ name: 'jemalloc-bg-thread', default: true, summary: 'There is no jemalloc.' }),
  boolean({ name: 'disable-thp', default: true, immutable: true, summary: 'Huge pages cost only servers that fork.' }),
  boolean({ name: 'key-memory-histograms', default: false, summary: 'No histograms of key sizes are kept.' }),

  integer({ name: 'io-threads', default: 1, min: 1, max: 128, immutable: true, summary: ONE_THREAD }),
  boolean({ name: 'io-threads-do-reads', default: false, immutable: true, summary: ONE_THREAD }),
  ...['server-cpulist', 'bio-cpulist', 'aof-rewrite-cpulist', 'bgsave-cpulist'].map(cpuList),
  integer({ name: 'max-new-connections-per-cycle', default: 10, min: 1, max: 1000, summary: ACCEPTING }),
  integer({ name: 'max-new-tls-connections-per-cycle', default: 1, min: 1, max: 1000, summary: ACCEPTING }),
  integer({
    name: 'tls-session-cache-size',
    default: 20480,
    max: INT32_MAX,
    summary: 'TLS sessions resume by tickets, which clients keep.',
  }),
  // A firewall may rely on the mark.
  defaultOnly(integer({ name: 'socket-mark-id', default: 0, immutable: true, summary: 'Node cannot mark sockets.' })),

  boolean({ name: 'crash-log-enabled', default: true, summary: CRASH }),
  boolean({ name: 'crash-memcheck-enabled', default: true, summary: CRASH }),
  boolean({ name: 'use-exit-on-panic', default: false, hidden: true, summary: CRASH }),
  integer({ name: 'watchdog-period', default: 0, hidden: true, summary: 'A signal cannot interrupt JavaScript.' }),

  boolean({ name: 'always-show-logo', default: false, immutable: true, summary: 'There is no logo.' }),
  boolean({ name: 'hide-user-data-from-log', default: false, summary: 'Keys and values are never logged.' }),
  string({ name: 'ignore-warnings', default: '', summary: 'The kernel bugs that it names concern only fork.' }),
  boolean({ name: 'syslog-enabled', default: false, immutable: true, summary: SYSLOG }),
  string({ name: 'syslog-ident', default: 'redis', immutable: true, summary: SYSLOG }),
  parameter.enum({
    name: 'syslog-facility',
    values: SYSLOG_FACILITIES,
    default: 'local0',
    immutable: true,
    summary: SYSLOG,
  }),
  parameter.enum({
    name: 'supervised',
    values: ['upstart', 'systemd', 'auto', 'no'],
    default: 'no',
    immutable: true,
    summary: "Node cannot write to systemd's notification socket; use Type=simple, or Type=forking with daemonize.",
  }),
  parameter.enum({
    name: 'oom-score-adj',
    values: ['no', 'yes', 'relative', 'absolute'],
    default: 'no',
    summary: OOM_SCORE,
  }),
  parameter.words({ name: 'oom-score-adj-values', default: ['0', '200', '800'], summary: OOM_SCORE }),

  integer({ name: 'array-slice-size', default: 4096, min: 256, max: 65536, summary: ARRAYS }),
  integer({ name: 'array-sparse-kmin', default: 5, max: 256, summary: ARRAYS }),
  integer({ name: 'array-sparse-kmax', default: 10, max: 256, summary: ARRAYS }),
  boolean({ name: 'vset-force-single-threaded-execution', default: false, summary: 'There are no vector sets.' }),

  ...['list-max-ziplist-entries', 'list-max-ziplist-value', 'lua-replicate-commands'].map(obsolete),
];
