/** The parts of INFO that describe the process, its clients and its commands. */
import { arch, release, type } from 'node:os';
import { encodeUtf8 } from '@cinnabar/bytes';
import { ClientState } from './clients/client-state.ts';
import type { Fields } from './info.ts';
import type { Kernel } from './kernel.ts';
import { hz, maxclients } from './parameters.ts';
import { CINNABAR_VERSION, REDIS_VERSION } from './version.ts';

function server({ config, listeners, mode, runId, nowMs, startedMs }: Kernel): Fields {
  const uptimeSeconds = Math.floor((nowMs - startedMs) / 1000);
  return {
    redis_version: REDIS_VERSION,
    redis_git_sha1: '00000000',
    redis_git_dirty: 0,
    cinnabar_version: CINNABAR_VERSION,
    node_version: process.versions.node,
    redis_mode: mode,
    os: `${type()} ${release()} ${arch()}`,
    arch_bits: 64,
    multiplexing_api: 'libuv',
    process_id: process.pid,
    process_supervised: 'no',
    run_id: runId,
    tcp_port: listeners.mainPort,
    server_time_usec: nowMs * 1000,
    uptime_in_seconds: uptimeSeconds,
    uptime_in_days: Math.floor(uptimeSeconds / 86400),
    hz: config.get(hz),
    configured_hz: config.get(hz),
    executable: encodeUtf8(process.argv[1] ?? process.execPath),
    config_file: encodeUtf8(config.file ?? ''),
    io_threads_active: 0,
    ...Object.fromEntries(listeners.describe().map((line, index) => [`listener${index}`, line])),
  };
}

function clients({ clients, config }: Kernel): Fields {
  let connected = 0;
  let waiting = 0;
  let timed = 0;
  let mostInput = 0;
  let mostOutput = 0;
  for (const { kind, state, blocked, input, output } of clients.connected.values()) {
    if (kind !== 'replica') connected++;
    if (state === ClientState.Blocked || state === ClientState.Postponed) waiting++;
    if (blocked !== undefined && blocked.wait.timeoutMs > 0) timed++;
    mostInput = Math.max(mostInput, input.capacity);
    mostOutput = Math.max(mostOutput, output.unsentBytes);
  }
  return {
    connected_clients: connected,
    maxclients: config.get(maxclients),
    client_recent_max_input_buffer: mostInput,
    client_recent_max_output_buffer: mostOutput,
    blocked_clients: waiting,
    clients_in_timeout_table: timed,
  };
}

function cpu(): Fields {
  const { system, user } = process.cpuUsage();
  return { used_cpu_sys: (system / 1e6).toFixed(6), used_cpu_user: (user / 1e6).toFixed(6) };
}

function commandStatistics({ commands }: Kernel): Fields {
  const fields: Fields = {};
  for (const { name, calls, totalMs, rejectedCalls, failedCalls } of commands.all()) {
    if (calls + rejectedCalls + failedCalls === 0) continue;
    const time = `usec=${Math.round(totalMs * 1000)},usec_per_call=${((totalMs * 1000) / (calls || 1)).toFixed(2)}`;
    fields[`cmdstat_${name}`] = `calls=${calls},${time},rejected_calls=${rejectedCalls},failed_calls=${failedCalls}`;
  }
  return fields;
}

function errorStatistics({ dispatcher }: Kernel): Fields {
  const counts = [...dispatcher.executor.errorsByCode].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    counts.map(([code, count]) => [`errorstat_${code.replace(/[#:]/g, '_')}`, `count=${count}`]),
  );
}

/** Returns how fast `total` grew, per second, over the last whole second. */
export function trackRate(kernel: Kernel, total: () => number): () => number {
  let last = { total: 0, ms: kernel.nowMs, rate: 0 };
  kernel.everySecond.add(() => {
    const now = total();
    last = { total: now, ms: kernel.nowMs, rate: Math.max(0, ((now - last.total) * 1000) / (kernel.nowMs - last.ms)) };
  });
  return () => last.rate;
}

export function installKernelInfo(kernel: Kernel): void {
  const { info, clients: traffic, commands } = kernel;
  const { executor } = kernel.dispatcher;
  const commandCount = (): number => commands.all().reduce((sum, { calls }) => sum + calls, 0);
  const commandRate = trackRate(kernel, commandCount);
  const inputRate = trackRate(kernel, () => traffic.inputBytes);
  const outputRate = trackRate(kernel, () => traffic.outputBytes);

  info.add('Server', () => server(kernel));
  info.add('Clients', () => clients(kernel));
  info.add('CPU', cpu);
  info.add('Commandstats', () => commandStatistics(kernel));
  info.add('Errorstats', () => errorStatistics(kernel));
  info.add('Stats', () => ({
    total_connections_received: traffic.acceptedCount,
    total_commands_processed: commandCount(),
    instantaneous_ops_per_sec: Math.round(commandRate()),
    total_net_input_bytes: traffic.inputBytes,
    total_net_output_bytes: traffic.outputBytes,
    instantaneous_input_kbps: (inputRate() / 1024).toFixed(2),
    instantaneous_output_kbps: (outputRate() / 1024).toFixed(2),
    rejected_connections: traffic.refusedCount,
    total_error_replies: executor.errorCount,
    total_reads_processed: traffic.readCount,
    total_writes_processed: traffic.writeCount,
    client_query_buffer_limit_disconnections: traffic.inputLimitDrops,
    client_output_buffer_limit_disconnections: traffic.outputLimitDrops,
    ...kernel.acl.log.statistics,
  }));

  kernel.statisticsReset.add(() => {
    for (const command of commands.all()) command.resetStatistics();
    executor.errorsByCode.clear();
    executor.errorCount = 0;
  });
}
