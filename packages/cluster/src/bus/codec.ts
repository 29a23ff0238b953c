/**
 * The bytes of Redis's cluster bus. Numbers are big-endian, ids are 40 characters, and text is padded with zeros. Every
 * message has the header that `At` lays out, and then:
 *
 *   ping, pong, meet    `count` rumours (see `RumourAt`), then extensions: u32 length, u16 type, u16 0, data padded to 8
 *   fail                an id
 *   publish(shard)      u32 channel length, u32 payload length, channel, payload
 *   update              u64 config epoch, an id, a bitmap of slots
 *
 * A port is the client port of the bus's own kind, TLS or plain, and a second port is of the other kind.
 */
import { SLOT_COUNT } from '@cinnabar/bytes';
import {
  type Address,
  type Header,
  type Heartbeat,
  MESSAGE_TYPES,
  type Message,
  type Rumour,
} from '../protocol/message.ts';
import { NODE_ID } from '../protocol/nodes-file.ts';
import type { SlotRanges } from '../protocol/slot-ranges.ts';

const enum At {
  Length = 4,
  Version = 8,
  Port = 10,
  Type = 12,
  Count = 14,
  CurrentEpoch = 16,
  ConfigEpoch = 24,
  Offset = 32,
  Id = 40,
  Slots = 80,
  MasterId = 2128,
  Ip = 2168,
  ExtensionCount = 2214,
  SecondPort = 2246,
  BusPort = 2248,
  Flags = 2250,
  IsDown = 2252,
  MessageFlags = 2253,
  Body = 2256,
}

const enum RumourAt {
  PingSeconds = 40,
  PongSeconds = 44,
  Ip = 48,
  Port = 94,
  BusPort = 96,
  Flags = 98,
  SecondPort = 100,
  End = 104,
}

const enum MessageFlag {
  Paused = 1,
  Forced = 2,
  HasExtensions = 4,
}

/** Redis and Valkey give different meanings to the types from 4 on, so those are neither sent nor read. */
const enum Extension {
  Hostname,
  Name,
  Forgotten,
  ShardId,
}

const SIGNATURE = 'RCmb';
const VERSION = 1;
const ID_BYTES = 40;
const IP_BYTES = 46;
const BITMAP_BYTES = SLOT_COUNT / 8;
const UPDATE_BYTES = 8 + ID_BYTES + BITMAP_BYTES;
/** Enough of a message to tell its length. */
export const PREFIX_BYTES = 8;

/** These go into nodes.conf and replies, where a blank, a comma or a line break would be read as something else. */
export const PLAIN_TEXT = /^[^\0- ,="'\\\x7f]{0,255}$/;

export class MalformedMessage extends Error {}

function refuse(cause: string): never {
  throw new MalformedMessage(cause);
}

export function lengthOfMessage(prefix: Buffer): number {
  if (prefix.toString('latin1', 0, SIGNATURE.length) !== SIGNATURE) refuse('it lacks the signature');
  const length = prefix.readUInt32BE(At.Length);
  return length >= At.Body ? length : refuse('it is shorter than a header');
}

export function encode(message: Message, isTls: boolean): Buffer {
  const { from } = message;
  const body = encodeBody(message, isTls);
  const bytes = Buffer.concat([Buffer.allocUnsafe(At.Body).fill(0), ...body]);
  const [port, secondPort] = portsOf(from.address, isTls);
  bytes.write(SIGNATURE, 'latin1');
  bytes.writeUInt32BE(bytes.length, At.Length);
  bytes.writeUInt16BE(VERSION, At.Version);
  bytes.writeUInt16BE(port, At.Port);
  bytes.writeUInt16BE(MESSAGE_TYPES.indexOf(message.type), At.Type);
  writeLong(bytes, At.CurrentEpoch, from.currentEpoch);
  writeLong(bytes, At.ConfigEpoch, from.configEpoch);
  writeLong(bytes, At.Offset, from.offset);
  bytes.write(from.id, At.Id, 'latin1');
  writeSlots(bytes, At.Slots, from.slots);
  bytes.write(from.masterId ?? '', At.MasterId, 'latin1');
  bytes.write(from.address.ip, At.Ip, IP_BYTES - 1, 'latin1');
  bytes.writeUInt16BE(secondPort, At.SecondPort);
  bytes.writeUInt16BE(from.address.busPort, At.BusPort);
  bytes.writeUInt16BE(from.flags, At.Flags);
  bytes[At.IsDown] = Number(!from.isClusterUp);
  let flags = from.isPaused ? MessageFlag.Paused : 0;
  if (message.type === 'auth-req' && message.isForced) flags |= MessageFlag.Forced;
  if ('rumours' in message) {
    flags |= MessageFlag.HasExtensions;
    bytes.writeUInt16BE(message.rumours.length, At.Count);
    bytes.writeUInt16BE(body.length - 1, At.ExtensionCount);
  }
  bytes[At.MessageFlags] = flags;
  return bytes;
}

/** For a heartbeat: the rumours, and then one part for each extension. */
function encodeBody(message: Message, isTls: boolean): Uint8Array[] {
  if ('rumours' in message) return [encodeRumours(message.rumours, isTls), ...encodeExtensions(message)];
  if (message.type === 'fail') return [Buffer.from(message.failedId, 'latin1')];
  if ('channel' in message) {
    const lengths = Buffer.allocUnsafe(8);
    lengths.writeUInt32BE(message.channel.length, 0);
    lengths.writeUInt32BE(message.payload.length, 4);
    return [lengths, message.channel, message.payload];
  }
  if (message.type !== 'update') return [];
  const bytes = Buffer.alloc(UPDATE_BYTES);
  writeLong(bytes, 0, message.configEpoch);
  bytes.write(message.ownerId, 8, 'latin1');
  writeSlots(bytes, 8 + ID_BYTES, message.slots);
  return [bytes];
}

function encodeRumours(rumours: readonly Rumour[], isTls: boolean): Buffer {
  const bytes = Buffer.alloc(rumours.length * RumourAt.End);
  for (const [index, { id, address, flags, pingSentMs, pongMs }] of rumours.entries()) {
    const at = index * RumourAt.End;
    const [port, secondPort] = portsOf(address, isTls);
    bytes.write(id, at, 'latin1');
    bytes.writeUInt32BE((pingSentMs / 1000) >>> 0, at + RumourAt.PingSeconds);
    bytes.writeUInt32BE((pongMs / 1000) >>> 0, at + RumourAt.PongSeconds);
    bytes.write(address.ip, at + RumourAt.Ip, IP_BYTES - 1, 'latin1');
    bytes.writeUInt16BE(port, at + RumourAt.Port);
    bytes.writeUInt16BE(address.busPort, at + RumourAt.BusPort);
    bytes.writeUInt16BE(flags, at + RumourAt.Flags);
    bytes.writeUInt16BE(secondPort, at + RumourAt.SecondPort);
  }
  return bytes;
}

function encodeExtensions({ hostname, name, shardId, forgotten }: Heartbeat): Buffer[] {
  const extensions: Buffer[] = [];
  const add = (type: Extension, text: string, moreBytes: number): Buffer => {
    const bytes = Buffer.alloc(8 + Math.ceil((text.length + moreBytes) / 8) * 8);
    bytes.writeUInt32BE(bytes.length, 0);
    bytes.writeUInt16BE(type, 4);
    bytes.write(text, 8, 'latin1');
    extensions.push(bytes);
    return bytes;
  };
  if (hostname !== '') add(Extension.Hostname, hostname, 1);
  if (name !== '') add(Extension.Name, name, 1);
  for (const { id, ttlMs } of forgotten)
    writeLong(add(Extension.Forgotten, id, 8), 8 + ID_BYTES, Math.floor(ttlMs / 1000));
  if (shardId !== undefined) add(Extension.ShardId, shardId, 0);
  return extensions;
}

/** `bytes` is one whole message. Undefined if it is of a version or type that is not known, which is no fault. */
export function decode(bytes: Buffer, isTls: boolean): Message | undefined {
  const type = MESSAGE_TYPES[bytes.readUInt16BE(At.Type)];
  if (type === undefined || bytes.readUInt16BE(At.Version) !== VERSION) return undefined;
  const from = decodeHeader(bytes, isTls);
  const body = bytes.subarray(At.Body);
  const expect = (length: number): void => {
    if (body.length !== length) refuse(`a ${type} cannot be ${bytes.length} bytes long`);
  };
  switch (type) {
    case 'ping':
    case 'pong':
    case 'meet':
      return { type, from, ...decodeHeartbeat(bytes, isTls) };
    case 'fail':
      expect(ID_BYTES);
      return { type, from, failedId: readId(body, 0) };
    case 'publish':
    case 'publishshard': {
      expect(body.length < 8 ? 8 : 8 + body.readUInt32BE(0) + body.readUInt32BE(4));
      const payloadAt = 8 + body.readUInt32BE(0);
      return { type, from, channel: body.subarray(8, payloadAt), payload: body.subarray(payloadAt) };
    }
    case 'update':
      expect(UPDATE_BYTES);
      return {
        type,
        from,
        configEpoch: readLong(body, 0),
        ownerId: readId(body, 8),
        slots: readSlots(body, 8 + ID_BYTES),
      };
    case 'auth-req':
      expect(0);
      return { type, from, isForced: (bytes[At.MessageFlags]! & MessageFlag.Forced) !== 0 };
    default:
      if (type !== 'module') expect(0);
      return { type, from };
  }
}

function decodeHeader(bytes: Buffer, isTls: boolean): Header {
  return {
    id: readId(bytes, At.Id),
    address: readAddress(bytes, At.Ip, At.Port, At.SecondPort, At.BusPort, isTls),
    flags: bytes.readUInt16BE(At.Flags),
    masterId: bytes[At.MasterId] === 0 ? undefined : readId(bytes, At.MasterId),
    currentEpoch: readLong(bytes, At.CurrentEpoch),
    configEpoch: readLong(bytes, At.ConfigEpoch),
    slots: readSlots(bytes, At.Slots),
    offset: readLong(bytes, At.Offset),
    isClusterUp: bytes[At.IsDown] === 0,
    isPaused: (bytes[At.MessageFlags]! & MessageFlag.Paused) !== 0,
  };
}

function decodeHeartbeat(bytes: Buffer, isTls: boolean): Omit<Heartbeat, 'type' | 'from'> {
  const rumoursEnd = At.Body + bytes.readUInt16BE(At.Count) * RumourAt.End;
  if (rumoursEnd > bytes.length) refuse('its gossip runs past its end');
  const rumours: Rumour[] = [];
  let at: number = At.Body;
  for (; at < rumoursEnd; at += RumourAt.End) {
    rumours.push({
      id: readId(bytes, at),
      address: readAddress(
        bytes,
        at + RumourAt.Ip,
        at + RumourAt.Port,
        at + RumourAt.SecondPort,
        at + RumourAt.BusPort,
        isTls,
      ),
      flags: bytes.readUInt16BE(at + RumourAt.Flags),
      pingSentMs: bytes.readUInt32BE(at + RumourAt.PingSeconds) * 1000,
      pongMs: bytes.readUInt32BE(at + RumourAt.PongSeconds) * 1000,
    });
  }
  let hostname = '';
  let name = '';
  let shardId: string | undefined;
  const forgotten = [];
  const hasExtensions = (bytes[At.MessageFlags]! & MessageFlag.HasExtensions) !== 0;
  for (let left = hasExtensions ? bytes.readUInt16BE(At.ExtensionCount) : 0; left > 0; left--) {
    const length = at + 8 <= bytes.length ? bytes.readUInt32BE(at) : 0;
    if (length < 8 || length % 8 !== 0 || at + length > bytes.length) refuse('an extension has a bad length');
    const type = bytes.readUInt16BE(at + 4);
    const data = bytes.subarray(at + 8, at + length);
    if (type === Extension.Hostname) hostname = readLabel(data);
    else if (type === Extension.Name) name = readLabel(data);
    else if (type === Extension.ShardId) shardId = readId(data, 0);
    else if (type === Extension.Forgotten)
      forgotten.push({ id: readId(data, 0), ttlMs: readLong(data, ID_BYTES) * 1000 });
    at += length;
  }
  if (at !== bytes.length) refuse('it goes on past its last part');
  return { rumours, hostname, name, shardId, forgotten };
}

function portsOf({ tcpPort, tlsPort }: Address, isTls: boolean): [number, number] {
  return isTls ? [tlsPort, tcpPort] : [tcpPort, tlsPort];
}

function readAddress(
  bytes: Buffer,
  ipAt: number,
  portAt: number,
  secondAt: number,
  busAt: number,
  isTls: boolean,
): Address {
  const ip = readText(bytes, ipAt, ipAt + IP_BYTES);
  if (!PLAIN_TEXT.test(ip)) refuse('an address has a character that none can have');
  return {
    ip,
    tcpPort: bytes.readUInt16BE(isTls ? secondAt : portAt),
    tlsPort: bytes.readUInt16BE(isTls ? portAt : secondAt),
    busPort: bytes.readUInt16BE(busAt),
  };
}

function readText(bytes: Buffer, start: number, end: number): string {
  let at = start;
  while (at < end && bytes[at] !== 0) at++;
  return bytes.toString('latin1', start, at);
}

/** Older servers allow names that would not be safe to write down. A node does as well without one. */
function readLabel(data: Buffer): string {
  const text = readText(data, 0, data.length);
  return PLAIN_TEXT.test(text) ? text : '';
}

function readId(bytes: Buffer, at: number): string {
  const id = bytes.toString('latin1', at, at + ID_BYTES);
  return NODE_ID.test(id) ? id : refuse('a node id is not 40 letters and digits');
}

/** Well short of 2^53, so that an epoch can still be counted up from it. */
export const GREATEST_EPOCH = 2 ** 52;

function readLong(bytes: Buffer, at: number): number {
  if (at + 8 > bytes.length) refuse('a number runs past its end');
  const value = bytes.readUInt32BE(at) * 2 ** 32 + bytes.readUInt32BE(at + 4);
  return value < 2 * GREATEST_EPOCH - 2 ** 32 ? value : refuse('a number is out of range');
}

function writeLong(bytes: Buffer, at: number, value: number): void {
  bytes.writeUInt32BE(Math.floor(value / 2 ** 32), at);
  bytes.writeUInt32BE(value >>> 0, at + 4);
}

/** Slot 0 is the lowest bit of the first byte. */
function readSlots(bytes: Buffer, at: number): SlotRanges {
  const ranges: [number, number][] = [];
  let isInRange = false;
  for (let base = 0; base < SLOT_COUNT; base += 32) {
    const word = bytes.readInt32LE(at + base / 8);
    if (word === (isInRange ? -1 : 0)) continue;
    for (let bit = 0; bit < 32; bit++) {
      if ((((word >> bit) & 1) === 1) === isInRange) continue;
      if (isInRange) ranges.at(-1)![1] = base + bit - 1;
      else ranges.push([base + bit, SLOT_COUNT - 1]);
      isInRange = !isInRange;
    }
  }
  return ranges;
}

function writeSlots(bytes: Buffer, at: number, ranges: SlotRanges): void {
  for (const [first, last] of ranges) {
    const firstByte = at + (first >> 3);
    const lastByte = at + (last >> 3);
    const fromFirst = (255 << (first & 7)) & 255;
    const upToLast = 255 >> (7 - (last & 7));
    if (firstByte === lastByte) bytes[firstByte]! |= fromFirst & upToLast;
    else {
      bytes[firstByte]! |= fromFirst;
      bytes.fill(255, firstByte + 1, lastByte);
      bytes[lastByte]! |= upToLast;
    }
  }
}
