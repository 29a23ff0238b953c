/** A server as the whole of a process: what the executables share, and an embedded server leaves to its host. */
import { type Config, ConfigError, readCommandLine } from '@cinnabar/config';
import { CINNABAR_VERSION, type Feature, type Kernel, type Log, REDIS_VERSION } from '@cinnabar/kernel';
import { Keyspace, keyspaceFeature } from '@cinnabar/keyspace';
import { withModules } from '@cinnabar/modules';
import { Scripting } from '@cinnabar/scripting';
import { assemble, readConfig } from '../assemble.ts';
import { serverFeatures } from '../features.ts';
import { logfile, loglevel } from '../logging/parameters.ts';
import { openLog } from '../logging/pino-log.ts';
import { collectReleasedMemory } from './collector.ts';
import { isDaemon, reportToParent, startDaemon } from './daemon.ts';
import { fitClientsToOpenFiles } from './open-files.ts';
import { leaveCompilerUnoptimised, tuneV8 } from './optimiser.ts';
import { daemonize } from './parameters.ts';
import { keepPidFile } from './pid-file.ts';
import { handleSignals } from './signals.ts';
import { keepTitle } from './title.ts';

/** Runs a server from its command line until it stops, and returns the exit code. */
export async function runProcess(args: readonly string[], features = serverFeatures): Promise<number> {
  let config: Config;
  let log: Log;
  try {
    const sources = readCommandLine(args);
    config = readConfig(sources, features);
    if (config.get(daemonize) && !isDaemon()) {
      const failure = await startDaemon(sources.stdin);
      return failure === undefined ? 0 : await fail(failure);
    }
    log = await openLog(config);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return fail(`\n*** FATAL CONFIG FILE ERROR (Redis ${REDIS_VERSION}) ***\n${error.message}`);
  }

  try {
    await serve(config, log, await withModules(features, config));
  } catch (error) {
    const cause = logFatal(log, error as Error);
    const isLogInSight = config.get(logfile) === '' && config.get(loglevel) !== 'nothing' && !isDaemon();
    return isLogInSight ? 1 : fail(cause);
  }
  log.warning('Redis is now ready to exit, bye bye...');
  return 0;
}

/** Resolves after an orderly shutdown, and rejects with the cause of any other stop. */
async function serve(config: Config, log: Log, features: readonly Feature[]): Promise<void> {
  // Test suites and supervisors look for " PID: n".
  log.notice(
    `Cinnabar ${CINNABAR_VERSION} (Redis ${REDIS_VERSION}) on Node ${process.versions.node}, PID: ${process.pid}`,
  );
  log.notice(config.file === undefined ? 'No configuration file' : `Configuration loaded from ${config.file}`);
  // First, so that the PID file is there while other features load their data.
  const kernel = assemble(config, { features: [{ install: takeOverProcess }, ...features], log });
  const { lifecycle } = kernel;
  if (features.includes(keyspaceFeature)) collectReleasedMemory(kernel.get(Keyspace));
  await fitClientsToOpenFiles(kernel);
  await lifecycle.start();
  // Late, since a changed flag makes V8 reject the cached code of the built-in modules that load after it.
  tuneV8(kernel);
  if (kernel.commands.findDeclared('eval') !== undefined) leaveCompilerUnoptimised(kernel.get(Scripting));
  if (isDaemon()) await reportToParent({});
  const fault = await lifecycle.stopped;
  if (fault !== undefined) throw fault;
}

function takeOverProcess(kernel: Kernel): void {
  process.on('uncaughtException', (error) => kernel.crash(error));
  handleSignals(kernel);
  keepPidFile(kernel);
  kernel.lifecycle.starting.add(() => keepTitle(kernel));
}

/** Logs the cause last, where people and tools look for it, and returns it. Only a bug needs its stack. */
function logFatal(log: Log, error: Error): string {
  const isBug = !(error instanceof ConfigError);
  if (isBug) for (const line of error.stack?.split('\n') ?? []) log.warning(line);
  const cause = isBug ? `Fatal error: ${error.message}` : error.message;
  log.warning(cause);
  return cause;
}

/** Tells whoever started the process why it ends, and returns the exit code. */
async function fail(message: string): Promise<number> {
  if (isDaemon()) await reportToParent({ failure: message });
  else await new Promise((resolve) => process.stderr.write(`${message}\n`, resolve));
  return 1;
}
