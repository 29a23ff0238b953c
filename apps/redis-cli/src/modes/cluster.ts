import { type Context, tlsOptions } from '../connect.ts';
import { toUnicode } from '../text.ts';

export async function runCluster({ options }: Context): Promise<void> {
  const { modeArgument, words, user, password, connectTimeoutMs } = options;
  // Set up only now, so that other commands do not pay for it.
  const { runClusterCommand } = await import('@cinnabar/cluster-trib');
  process.exitCode = await runClusterCommand([modeArgument, ...words].map(toUnicode), {
    username: user && toUnicode(user),
    password: password && toUnicode(password),
    tls: tlsOptions(options),
    timeoutMs: connectTimeoutMs || undefined,
  });
  // It prints through the streams, which may write to a pipe in the background.
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
}
