import { type StreamValue, Type } from '@cinnabar/keyspace';
import type { ElementSink } from '@cinnabar/structures';
import type { ValueCodec } from '../codec.ts';
import { RdbType } from '../format.ts';
import { StreamLoader } from './stream-load.ts';
import { StreamSaver } from './stream-save.ts';

export const streamCodec: ValueCodec<StreamValue> = {
  type: Type.Stream,
  rdbTypes: [
    RdbType.StreamListpacks,
    RdbType.StreamListpacks2,
    RdbType.StreamListpacks3,
    RdbType.StreamListpacks4,
    RdbType.StreamListpacks5,
  ],
  rdbTypeOf: () => RdbType.StreamListpacks3,
  save: ({ ref, stream }, writer) => new StreamSaver(ref.arena, writer).save(stream),

  load(rdbType, reader, value) {
    value.initialize();
    return new StreamLoader(rdbType, reader, value.entries).load();
  },

  /** Like Redis's, it leaves the groups out. */
  digest({ entries }, digest) {
    const sink: ElementSink = { bulk: (bytes) => digest.mix(bytes), bulkInteger: (value) => digest.mix(String(value)) };
    for (let has = entries.first(); has; has = entries.next()) {
      digest.mix(`${entries.id.ms}.${entries.id.seq}`);
      entries.sendPairs(sink);
    }
  },
};
