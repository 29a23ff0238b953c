import { CINNABAR_VERSION, REDIS_VERSION } from '@cinnabar/kernel';
import { runProcess } from '@cinnabar/server';

/** Starts as Redis's does, since scripts take the version from its `v=`. */
const VERSION = `Redis server v=${REDIS_VERSION} cinnabar=${CINNABAR_VERSION} node=${process.versions.node} bits=64`;

const USAGE = `Usage: redis-server [/path/to/redis.conf] [--name value ...] [-]
       redis-server --version | --help

Any setting of redis.conf can be given as --name value. Options override
standard input (read when the first or last argument is -), which overrides
the file.

Examples:
  redis-server
  redis-server --port 7777 --requirepass secret
  redis-server /etc/redis/redis.conf --loglevel verbose
  echo 'maxclients 100' | redis-server -`;

const args = process.argv.slice(2);
if (args[0] === '--version' || args[0] === '-v') console.log(VERSION);
else if (args[0] === '--help' || args[0] === '-h') console.log(USAGE);
else void runProcess(args).then((code) => process.exit(code));
