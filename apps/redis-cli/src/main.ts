import { encodeUtf8 } from '@cinnabar/bytes';
import type { Context } from './connect.ts';
import { explain } from './failure.ts';
import { runCluster } from './modes/cluster.ts';
import { runCommand, runScript } from './modes/command.ts';
import { findBigKeys, findHotKeys } from './modes/key-reports.ts';
import { showIntrinsicLatency, showLatency, showLatencySpectrum } from './modes/latency.ts';
import { testLru } from './modes/lru-test.ts';
import { pipe } from './modes/pipe.ts';
import { listKeys } from './modes/scan.ts';
import { showStatistics } from './modes/stat.ts';
import { actAsReplica, fetchSnapshot } from './modes/sync.ts';
import { type Mode, parseOptions } from './options.ts';
import { Output } from './output.ts';
import { askPassword } from './shell/password.ts';
import { runShell } from './shell/shell.ts';
import { programArguments } from './text.ts';
import { USAGE, VERSION } from './usage.ts';

const PASSWORD_WARNING =
  "Warning: Using a password with '-a' or '-u' option on the command line interface may not be safe.";

/** A mode fails by throwing. */
const MODES: Readonly<Record<Mode, (context: Context) => Promise<void> | void>> = {
  help: ({ output }) => output.line(USAGE),
  version: ({ output }) => output.line(VERSION),
  cluster: runCluster,
  latency: showLatency,
  'latency-history': showLatency,
  'latency-dist': showLatencySpectrum,
  'intrinsic-latency': showIntrinsicLatency,
  replica: actAsReplica,
  rdb: fetchSnapshot,
  'functions-rdb': fetchSnapshot,
  pipe,
  bigkeys: findBigKeys,
  memkeys: findBigKeys,
  hotkeys: findHotKeys,
  stat: showStatistics,
  scan: listKeys,
  'lru-test': testLru,
  eval: runScript,
};

async function main(output: Output): Promise<void> {
  const options = parseOptions(programArguments(), output.isTerminal);
  const { REDISCLI_AUTH } = process.env;
  if (options.password !== undefined && options.warnsOfPassword) output.warn(PASSWORD_WARNING);
  if (options.asksPassword) options.password = await askPassword();
  else if (REDISCLI_AUTH !== undefined) options.password ??= encodeUtf8(REDISCLI_AUTH);
  const run = options.mode ? MODES[options.mode] : options.words.length > 0 ? runCommand : runShell;
  await run({ options, output });
}

const output = new Output();
void main(output)
  .catch((error: unknown) => {
    const message = explain(error);
    if (message !== '') output.warn(message);
    process.exitCode = 1;
  })
  .then(() => {
    output.flush();
    process.exit();
  });
