import { decodeUtf8 } from '@cinnabar/bytes';
import type * as ClusterCommands from '@cinnabar/cluster-trib';
import { type Context, tlsOptions } from '../connect.ts';

export async function runCluster({ options }: Context): Promise<void> {
  const { modeArgument, words, user, password, connectTimeoutMs } = options;
  // A bundle of its own, as it is twice the size of this program and would slow every other command.
  const bundle = new URL('../lib/cluster-commands.js', import.meta.url).href;
  const { runClusterCommand } = (await import(bundle)) as typeof ClusterCommands;
  process.exitCode = await runClusterCommand([modeArgument, ...words].map(decodeUtf8), {
    username: user && decodeUtf8(user),
    password: password && decodeUtf8(password),
    tls: tlsOptions(options),
    timeoutMs: connectTimeoutMs || undefined,
  });
  // It prints through the streams, which may write to a pipe in the background.
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
}
