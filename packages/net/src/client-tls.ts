import type { ConnectionOptions } from 'node:tls';

/** What the tools' TLS options say. Authorities, certificate and key are names of files. */
interface ClientTls {
  readonly authorities?: readonly string[] | undefined;
  readonly cert?: string | undefined;
  /** By default it is in the certificate's file. */
  readonly key?: string | undefined;
  readonly sni?: string | undefined;
  readonly ciphers?: string | undefined;
  readonly insecure?: boolean | undefined;
}

export function clientTlsOptions(settings: ClientTls, read: (path: string) => Buffer | string): ConnectionOptions {
  const { authorities, cert, key = cert, sni, ciphers, insecure } = settings;
  return {
    rejectUnauthorized: !insecure,
    // A private authority vouches for the server whatever its address, as nodes share a certificate. A public one
    // signs for anybody, so then the name must match.
    ...(authorities && { ca: authorities.map((path) => read(path)), checkServerIdentity: () => undefined }),
    ...(cert && { cert: read(cert) }),
    ...(key && { key: read(key) }),
    ...(sni && { servername: sni }),
    ...(ciphers && { ciphers }),
  };
}
