/** The numbers of the RDB format. */

/** The byte before a value, which says how it is laid out. */
export const enum RdbType {
  String = 0,
  List = 1,
  Set = 2,
  /** Scores as text. */
  SortedSet = 3,
  Hash = 4,
  /** Scores as binary doubles. */
  SortedSet2 = 5,
  Module2 = 7,
  HashZipmap = 9,
  ListZiplist = 10,
  SetIntset = 11,
  SortedSetZiplist = 12,
  HashZiplist = 13,
  ListQuicklist = 14,
  StreamListpacks = 15,
  HashListpack = 16,
  SortedSetListpack = 17,
  ListQuicklist2 = 18,
  StreamListpacks2 = 19,
  SetListpack = 20,
  StreamListpacks3 = 21,
  /** From here on, types need version 12 or later, and Valkey knows none of them. */
  HashWithTtlsPreview = 22,
  HashListpackWithTtlsPreview = 23,
  HashWithTtls = 24,
  HashListpackWithTtls = 25,
  StreamListpacks4 = 26,
  StreamListpacks5 = 27,
  /** What the byte 22 means in Valkey's versions. */
  ValkeyHashWithTtls = 0x116,
}

/** The newest version that both Redis and Valkey load. */
export const COMMON_VERSION = 11;
export const FIELD_TTL_VERSION = 12;
const NEWEST_REDIS_VERSION = 14;
const VALKEY_VERSION = 80;

export function isKnownVersion(version: number): boolean {
  return (version >= 1 && version <= NEWEST_REDIS_VERSION) || version === VALKEY_VERSION;
}

/** What a type byte means in data of this version. */
export function typeOfByte(byte: number, version: number): RdbType {
  return version === VALKEY_VERSION && byte >= RdbType.HashWithTtlsPreview ? byte + 0x100 : byte;
}

export function versionForType(type: RdbType): number {
  return type >= RdbType.HashWithTtlsPreview ? FIELD_TTL_VERSION : COMMON_VERSION;
}

/** The first byte of a length, or of a string that is not stored as a length and bytes. */
export const enum Prefix {
  Length14 = 0x40,
  Length32 = 0x80,
  Length64 = 0x81,
  Int8 = 0xc0,
  Int16 = 0xc1,
  Int32 = 0xc2,
  Compressed = 0xc3,
}

/** Input that is damaged, or that we cannot hold. Its message completes "...: ". */
export class RdbError extends Error {}
