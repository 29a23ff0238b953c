import { isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import * as v from 'valibot';
import { Refusal } from '../refusal.ts';

const SELF = ["'self'"];
const NONE = ["'none'"];

export function pageHeaders(): MiddlewareHandler {
  return secureHeaders({
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
  });
}

/** Another site can point a name of its own at this address, so names must be known. It cannot own an IP address. */
export function sameSiteOnly(allowedHosts: readonly string[]): MiddlewareHandler {
  return (context, next) => {
    const host = (context.req.header('host') ?? '').toLowerCase();
    const name = host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
    if (name !== 'localhost' && isIP(name) === 0 && !allowedHosts.includes(name)) {
      throw new Refusal('This host name is not allowed. Start the dashboard with --allow-host NAME.', 403);
    }
    const origin = context.req.header('origin');
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new Refusal('Requests from other sites are refused.', 403);
    }
    return next();
  };
}

export function bodyOfAtMost(maxSize: number): MiddlewareHandler {
  const onError = () => Promise.reject(new Refusal(`The request is larger than ${maxSize} bytes.`, 413));
  return bodyLimit({ maxSize, onError });
}

export function bearerOf(context: Context): string {
  return /^Bearer (.+)$/i.exec(context.req.header('authorization') ?? '')?.[1] ?? '';
}

export async function bodyOf<Input>(context: Context, schema: v.GenericSchema<unknown, Input>): Promise<Input> {
  const body = await context.req.json().catch(() => Promise.reject(new Refusal('The request is not JSON.', 400)));
  const result = v.safeParse(schema, body, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Refusal(`${v.getDotPath(issue) ?? 'The request'}: ${issue.message.slice(0, 200)}`, 400);
}
