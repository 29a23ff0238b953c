import { ConfigError } from '@cinnabar/config';
import type { Feature } from '@cinnabar/kernel';
import { SentinelDriver, sentinelFeatures } from '@cinnabar/sentinel';
import { runProcess, serverFeatures, VERSION_LINE } from '@cinnabar/server';

const USAGE = `Usage: redis-sentinel /path/to/sentinel.conf [--name value ...]
       redis-sentinel --version | --help

The file must be writable, as the sentinel keeps what it learns there. The
least that it needs is a master's name and address, and a quorum:

  sentinel monitor mymaster 127.0.0.1 6379 2`;

const SIMULATED_FAILURE_CODE = 99;

const asProcess: Feature = {
  install(kernel) {
    // One that forgot its votes in a restart could vote twice in an election.
    if (kernel.config.file === undefined)
      throw new ConfigError('Sentinel needs config file on disk to save state. Exiting...');
    kernel.get(SentinelDriver).crashing.add(() => {
      kernel.turn.flush();
      process.exit(SIMULATED_FAILURE_CODE);
    });
  },
};

const args = process.argv.slice(2);
const features = [...sentinelFeatures(serverFeatures), asProcess];
if (args[0] === '--version' || args[0] === '-v') console.log(VERSION_LINE);
else if (args[0] === '--help' || args[0] === '-h') console.log(USAGE);
else void runProcess(args, features).then((code) => process.exit(code));
