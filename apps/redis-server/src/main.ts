import { createRequire } from 'node:module';
import { runProcess, VERSION_LINE } from '@cinnabar/server';

const USAGE = `Usage: redis-server [/path/to/redis.conf] [--name value ...] [-]
       redis-server /path/to/sentinel.conf --sentinel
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
if (args[0] === '--version' || args[0] === '-v') console.log(VERSION_LINE);
else if (args[0] === '--help' || args[0] === '-h') console.log(USAGE);
// Another executable, so that a data server carries none of its code.
else if (args.includes('--sentinel')) createRequire(import.meta.url)('../bin/redis-sentinel');
else void runProcess(args).then((code) => process.exit(code));
