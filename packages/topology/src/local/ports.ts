import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

// Below the ports that the OS gives to outgoing connections, as is the cluster bus's 10,000 higher.
const FIRST_PORT = 12_000;
const LAST_PORT = 19_999;

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

/** Holds the UDP port of the same number until this process ends: a lock between processes that cannot go stale. */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref();
    socket.once('error', () => socket.close(() => resolve(false)));
    socket.bind(port, '127.0.0.1', () => resolve(true));
  });
}

/** A loopback TCP port that is free, and that no other caller on this machine gets, even while its server is down. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT + 1);
    if ((await reserve(port)) && (await canListen(port))) return port;
  }
  throw new Error(`Found no free port from ${FIRST_PORT} to ${LAST_PORT}`);
}
