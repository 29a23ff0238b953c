import { LzfCompressor } from '@cinnabar/bytes';
import { parameter } from '@cinnabar/config';
import type { Keyspace, Value } from '@cinnabar/keyspace';
import type { ValueCodec } from './codec.ts';
import { COMMON_VERSION, RdbError, type RdbType } from './format.ts';
import { collectionCodecs } from './types/index.ts';
import { stringCodec } from './types/string.ts';

export const rdbCompression = parameter.boolean({
  name: 'rdbcompression',
  default: true,
  summary: 'Compresses long strings in snapshots.',
});

/** The codecs of one server. */
export class Codecs {
  readonly keyspace: Keyspace;
  private readonly byType: (typeof stringCodec)[] = [stringCodec];
  private readonly byRdbType = new Map<RdbType, ValueCodec>();
  private lzf: LzfCompressor | undefined;

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    for (const codec of collectionCodecs) this.register(codec);
  }

  /** What a writer should compress with, by the settings. */
  get compressor(): LzfCompressor | undefined {
    if (!this.keyspace.kernel.config.get(rdbCompression)) return undefined;
    this.lzf ??= new LzfCompressor();
    return this.lzf;
  }

  /** The oldest version that can hold the data as it is now. */
  get fileVersion(): number {
    return this.byType.reduce((most, codec) => Math.max(most, codec.fileVersion?.(this.keyspace) ?? 0), COMMON_VERSION);
  }

  /** For a type from a higher layer, as that of modules is. */
  register(codec: ValueCodec): void {
    this.byType[codec.type] = codec;
    for (const rdbType of codec.rdbTypes) this.byRdbType.set(rdbType, codec);
  }

  of(value: Value): typeof stringCodec {
    return this.byType[value.ref.type]!;
  }

  thatReads(rdbType: RdbType): ValueCodec {
    const codec = this.byRdbType.get(rdbType);
    if (codec === undefined)
      throw new RdbError(`its value is of type ${rdbType & 0xff}, which this server cannot hold`);
    return codec;
  }
}
