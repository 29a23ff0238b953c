/**
 * An RDB file:
 *
 *   "REDIS0011" | record... | End | CRC-64 of all before it
 *
 * A record starts with one of these bytes, or with a value's type, which the key and the value follow. A deadline, an
 * idle time or a frequency belongs to the next key.
 */
export const enum Opcode {
  /** Sizes of a cluster slot, as a hint. */
  SlotInfo = 244,
  Function = 245,
  ModuleData = 247,
  IdleSeconds = 248,
  Frequency = 249,
  /** A name and a value that describe the file. */
  Field = 250,
  /** How many keys and deadlines the database has, as a hint. */
  Resize = 251,
  DeadlineMs = 252,
  DeadlineSeconds = 253,
  Select = 254,
  End = 255,
}

/** Lower bytes are types of values. */
export const FIRST_OPCODE = 240;
export const HEADER_BYTES = 9;
export const FIRST_VERSION_WITH_CHECKSUM = 5;
