/** The log that `loglevel` and `logfile` describe: lines like Redis's on a terminal, and JSON anywhere else. */
import { appendFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { type Config, ConfigError, describeSystemError } from '@cinnabar/config';
import type { Log } from '@cinnabar/kernel';
import type { DestinationStream, destination } from 'pino';
import { logfile, loglevel } from './parameters.ts';

const STANDARD_OUTPUT = 1;
const LEVELS = { debug: 20, verbose: 25, notice: 30, warning: 40 };
const MARKS = { debug: '.', verbose: '-', notice: '*', warning: '#' };

interface Entry {
  readonly level: keyof Log;
  readonly time: string;
  readonly pid: number;
  readonly msg: string;
}

export async function openLog(config: Config): Promise<Log> {
  // Loaded only now, so that an embedded server that does not log does not wait for it.
  const { default: pino } = await import('pino');
  const file = config.get(logfile);
  const logger = pino(
    {
      customLevels: LEVELS,
      useOnlyCustomLevels: true,
      level: 'notice',
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    file === '' ? toStandardOutput(pino.destination) : toFile(config.resolvePath(file)),
  );
  config.watch(loglevel, (level) => {
    logger.level = level === 'nothing' ? 'silent' : level;
  });
  return logger;
}

/** Opens the file for each line, as Redis does, so that it can be rotated without telling the server. */
function toFile(path: string): DestinationStream {
  try {
    appendFileSync(path, '');
  } catch (error) {
    throw new ConfigError(`Can't open the log file '${path}': ${describeSystemError(error)}`);
  }
  return {
    write(line) {
      try {
        appendFileSync(path, line);
      } catch {
        // A full disk loses the line, but must not stop the server.
      }
    },
  };
}

function toStandardOutput(open: typeof destination): DestinationStream {
  // Synchronous, so that the last line survives an exit. A reader that has gone must not stop the server.
  // A stream keeps every line that it cannot write, so on a full disk it is replaced, and the line is lost.
  const openOutput = (): DestinationStream =>
    open({ dest: STANDARD_OUTPUT, sync: true }).on('error', () => (output = openOutput()));
  let output = openOutput();
  const isTerminal = isatty(STANDARD_OUTPUT);
  return { write: (line) => output.write(isTerminal ? forTerminal(JSON.parse(line)) : line) };
}

export function forTerminal({ level, time, pid, msg }: Entry): string {
  // A message may quote a client, who must not be able to forge a line or steer the terminal.
  const text = msg.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
  return `${pid} ${time} ${MARKS[level]} ${text}\n`;
}
