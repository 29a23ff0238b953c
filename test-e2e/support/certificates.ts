/** Certificates made on the spot, so that no key is ever committed. Node reads X.509 but cannot write it. */
import { generateKeyPairSync, type KeyObject, randomBytes, sign } from 'node:crypto';

export type Identity = { name: string; cert: string; key: string; privateKey: KeyObject };

/** One DER element, of less than 64 kB. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const lengthBytes = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...lengthBytes]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const hex = (digits: string) => Buffer.from(digits, 'hex');
const oid = (digits: string) => der(0x06, hex(digits));
const time = (text: string) => der(0x17, Buffer.from(text));
const commonName = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(name)))));

const VERSION_3 = der(0xa0, hex('020102'));
const ECDSA_WITH_SHA256 = sequence(oid('2a8648ce3d040302'));
const IS_AUTHORITY = sequence(oid('551d13'), der(0x04, sequence(hex('0101ff'))));
const namesAddress = (ip: string) =>
  sequence(oid('551d11'), der(0x04, sequence(der(0x87, Buffer.from(ip.split('.').map(Number))))));

/** A certificate with this common name, by default for 127.0.0.1. Without an issuer, it is an authority that signs itself. */
export function issueCertificate(name: string, issuer?: Identity, ip = '127.0.0.1'): Identity {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const body = sequence(
    VERSION_3,
    der(0x02, hex('01'), randomBytes(8)),
    ECDSA_WITH_SHA256,
    commonName(issuer?.name ?? name),
    sequence(time('200101000000Z'), time('491231000000Z')),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(issuer === undefined ? IS_AUTHORITY : namesAddress(ip))),
  );
  const signature = der(0x03, hex('00'), sign('sha256', body, issuer?.privateKey ?? privateKey));
  const lines = sequence(body, ECDSA_WITH_SHA256, signature)
    .toString('base64')
    .match(/.{1,64}/g)!;
  const cert = ['-----BEGIN CERTIFICATE-----', ...lines, '-----END CERTIFICATE-----\n'].join('\n');
  return { name, cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(), privateKey };
}
