/** Wires the parts: watch/ follows the deployments, api/ and keys/ act on them, and http/ serves the page. */
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { ConfigError, describeSystemError } from '@cinnabar/config';
import { addressOf } from '@cinnabar/topology';
import { createAdaptorServer } from '@hono/node-server';
import { createApp, type PageFiles } from './http/app.ts';
import { Logins } from './http/logins.ts';
import type { Settings } from './settings.ts';
import { Fleet } from './watch/fleet.ts';

const WILDCARD_ADDRESSES = ['0.0.0.0', '::'];

export async function startDashboard(settings: Settings, page: PageFiles, log: (line: string) => void) {
  const { bind, port, password } = settings;
  let url = '';
  const logins = new Logins(password, (token) => log(`Log in with this link, which works once: ${url}#login=${token}`));
  const fleet = new Fleet(settings, log);
  const server = createAdaptorServer({ fetch: createApp({ settings, fleet, logins, page, log }).fetch });
  await once(server.listen(port, bind), 'listening').catch((error: unknown) => {
    throw new ConfigError(`cannot listen on ${addressOf(bind, port)}: ${describeSystemError(error)}`);
  });
  const host = WILDCARD_ADDRESSES.includes(bind) ? '127.0.0.1' : bind;
  url = `http://${addressOf(host, (server.address() as AddressInfo).port)}/`;
  log(`The dashboard is at ${url}${settings.isReadOnly ? ' (read-only)' : ''}`);
  if (password === undefined) logins.issueLink();
  fleet.start();
  return {
    async close(): Promise<void> {
      server.close();
      await fleet.close();
    },
  };
}
