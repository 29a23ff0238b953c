import { equal } from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import type { BenchServer } from '../contender.ts';
import { throughput, type Workload } from '../workload.ts';

/** Each listener throws away what it gets, so that the load's core keeps up. It ends with the server. */
async function listen(server: BenchServer, count: number, request: string): Promise<void> {
  const onread = { buffer: Buffer.allocUnsafe(2 ** 18), callback: () => true };
  for (let i = 0; i < count; i++) {
    const socket = connect({ host: '127.0.0.1', port: server.process.port, onread }).on('error', () => {});
    await once(socket, 'connect');
    socket.write(`${request}\r\n`);
  }
}

/** A server that dropped its listeners would have less to do. */
async function expectNoneDropped(server: BenchServer): Promise<void> {
  equal((await server.client.info('stats')).client_output_buffer_limit_disconnections, '0', 'it dropped a listener');
}

function publish(subscribers: number, bytes: number, { pipeline = 64, connections = 10, target = 1.5 } = {}): Workload {
  return throughput({
    name: `PUBLISH of ${bytes} bytes to ${subscribers}, pipeline ${pipeline}`,
    target,
    pipeline,
    connections,
    command: ['PUBLISH', 'news', 'm'.repeat(bytes)],
    check: expectNoneDropped,
    fill: (server) => listen(server, subscribers, 'SUBSCRIBE news'),
  });
}

const SET = {
  target: 1.5,
  pipeline: 64,
  range: 100_000,
  command: 'SET key:__rand_int__ value',
  check: expectNoneDropped,
};

export default [
  publish(1, 32),
  publish(100, 32),
  publish(1000, 32, { connections: 4 }),
  // These two are bound by the kernel's sockets.
  publish(100, 512, { pipeline: 16, target: 1 }),
  publish(100, 32, { pipeline: 1, target: 1 }),
  throughput({
    ...SET,
    name: 'SET with keyspace notifications',
    args: ['--notify-keyspace-events', 'KEA'],
    fill: (server) => listen(server, 1, 'PSUBSCRIBE __key*'),
  }),
  throughput({
    ...SET,
    name: 'SET with broadcast tracking',
    fill: (server) => listen(server, 1, 'HELLO 3\r\nCLIENT TRACKING ON BCAST'),
  }),
];
