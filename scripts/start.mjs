// `npm start [-- ARGUMENTS]`: a server with the AOF on, in ./data, unless a configuration file is given to say otherwise.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const server = resolve('dist/bin/redis-server');
const args = process.argv.slice(2);
if (args.length === 0 || args[0].startsWith('--')) {
  mkdirSync('data', { recursive: true });
  args.unshift('--dir', 'data', '--appendonly', 'yes');
}
process.argv.splice(1, Infinity, server, ...args);
await import(pathToFileURL(server).href);
