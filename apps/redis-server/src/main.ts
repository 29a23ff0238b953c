import { readCommandLine } from '@cinnabar/config';
import { assemble, readConfig } from '@cinnabar/server';

async function main(): Promise<void> {
  const log = { debug() {}, verbose() {}, notice: console.log, warning: console.log };
  const { lifecycle } = assemble(readConfig(readCommandLine(process.argv.slice(2))), { log });
  log.notice(` PID: ${process.pid}`);
  await lifecycle.start();
  const fault = await lifecycle.stopped;
  if (fault !== undefined) throw fault;
}

main().catch((error: Error) => {
  console.error(error);
  process.exit(1);
});
