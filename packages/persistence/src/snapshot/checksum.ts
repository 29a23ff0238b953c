import type { Config } from '@cinnabar/config';
import { Crc64, type SnapshotEncoder } from '@cinnabar/rdb';
import { rdbChecksum } from '../parameters.ts';

/** The bytes that end a snapshot: its checksum, zeros if that is turned off, or none if its format has none. */
export class Checksum {
  private readonly crc: Crc64 | undefined;
  private readonly length: number;

  constructor(config: Config, { endsInChecksum }: SnapshotEncoder) {
    this.crc = endsInChecksum && config.get(rdbChecksum) ? new Crc64() : undefined;
    this.length = endsInChecksum ? 8 : 0;
  }

  get bytes(): Buffer {
    const bytes = Buffer.alloc(this.length);
    if (this.crc !== undefined) bytes.writeBigUInt64LE(this.crc.value);
    return bytes;
  }

  add(view: DataView, length: number): void {
    this.crc?.add(view, 0, length);
  }
}
