import { TopologyError } from '@cinnabar/topology';
import { type Context, Hono } from 'hono';
import { stream } from 'hono/streaming';
import * as v from 'valibot';
import { procedures } from '../api/index.ts';
import type { Procedure } from '../api/procedure.ts';
import { hearMessages, subscription } from '../api/pubsub.ts';
import { Refusal } from '../refusal.ts';
import type { Settings } from '../settings.ts';
import type { Fleet } from '../watch/fleet.ts';
import { bearerOf, bodyOf, bodyOfAtMost, pageHeaders, sameSiteOnly } from './guards.ts';
import { isSecret, type Logins } from './logins.ts';
import { formatMetrics } from './prometheus.ts';

export type PageFiles = Readonly<Record<string, { readonly type: string; readonly text: string }>>;

interface Parts {
  readonly settings: Settings;
  readonly fleet: Fleet;
  readonly logins: Logins;
  readonly page: PageFiles;
  readonly log: (line: string) => void;
}

const LARGEST_LOGIN_BYTES = 4096;
/** Room for the largest key that can be exported, in base 64. */
const LARGEST_REQUEST_BYTES = 96 * 2 ** 20;

export function createApp({ settings, fleet, logins, page, log }: Parts): Hono {
  const app = new Hono();
  const byName = new Map(Object.entries(procedures) as [string, Procedure<unknown, unknown>][]);
  const siteOf = (context: Context) => fleet.site(Number(context.req.param('site')));

  /** A line of JSON for each item, for as long as the page listens and stays logged in. */
  const streamLines = (context: Context, items: AsyncIterable<unknown>) => {
    context.header('content-type', 'application/x-ndjson');
    return stream(context, async (output) => {
      for await (const item of items) {
        if (output.aborted || !logins.isLoggedIn(bearerOf(context))) return;
        await output.writeln(JSON.stringify(item));
      }
    });
  };

  app.onError((error, context) => {
    if (error instanceof TopologyError) {
      return context.json({ error: error.message }, error instanceof Refusal ? error.status : 502);
    }
    log(`${context.req.routePath} failed: ${error.stack}`);
    return context.json({ error: 'The dashboard failed. Its log has the cause.' }, 500);
  });
  app.use(pageHeaders(), sameSiteOnly(settings.allowedHosts), (context, next) => {
    context.header('cache-control', 'no-store');
    return next();
  });

  for (const [path, { type, text }] of Object.entries(page)) {
    app.get(path, (context) => context.body(text, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  app.get('/login', (context) => context.json({ hasPassword: settings.password !== undefined }));
  app.post('/login', bodyOfAtMost(LARGEST_LOGIN_BYTES), async (context) => {
    const { secret } = await bodyOf(context, v.object({ secret: v.string() }));
    return context.json({ session: logins.logIn(secret) });
  });
  app.get('/metrics', (context) => {
    if (isSecret(bearerOf(context), settings.metricsToken)) return context.text(formatMetrics(fleet.distinctSites()));
    throw new Refusal('Send the value of CINNABAR_DASHBOARD_METRICS_TOKEN as a bearer token.', 401);
  });

  app.use('/api/*', (context, next) => {
    if (!logins.isLoggedIn(bearerOf(context))) throw new Refusal('Log in first.', 401);
    return next();
  });
  app.use('/api/*', bodyOfAtMost(LARGEST_REQUEST_BYTES));
  app.post('/api/logout', (context) => {
    logins.logOut(bearerOf(context));
    return context.json(null);
  });
  app.post('/api/watch', (context) => streamLines(context, fleet.watch()));
  app.post('/api/:site/messages', async (context) =>
    streamLines(context, await hearMessages(siteOf(context), await bodyOf(context, subscription))),
  );
  app.post('/api/:site/:name', async (context) => {
    const procedure = byName.get(context.req.param('name'));
    if (procedure === undefined) throw new Refusal('There is no such procedure.', 404);
    if (procedure.changes && settings.isReadOnly) throw new Refusal('The dashboard is read-only.', 403);
    const result = await procedure.run(siteOf(context), await bodyOf(context, procedure.input));
    return context.body(JSON.stringify(result ?? null), 200, { 'content-type': 'application/json' });
  });
  return app;
}
