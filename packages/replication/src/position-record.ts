/**
 * Keeps the replication position in the server's files, so that a restart does not look like a different data set.
 *
 * A snapshot has Redis's own fields. The AOF has annotations, which Redis passes over. A master's AOF holds the very
 * bytes of its stream, so a note is needed only where the two part, as at a ping; a replica's does not, so its note
 * is exact only if no command follows it.
 */
import type { Kernel } from '@cinnabar/kernel';
import { Aof, type Provenance } from '@cinnabar/persistence';
import { FileExtensions } from '@cinnabar/rdb';
import type { History, Position } from './history.ts';
import { formatPositions, type Holding, parsePositions } from './lineage.ts';

const ANNOTATION = 'REPL';
const MOST_DEPARTURES = 16;

type Fields = Record<string, string | number>;

export interface Recorded {
  /** Where the data is, if that is known exactly. */
  readonly position: Position | undefined;
  /** The database that the stream had selected there, if that is known. */
  readonly database: number | undefined;
  /** If the server was a replica. */
  readonly holding: Holding | undefined;
  readonly originRunId: string;
  /** With the one that a master makes by starting from these files. */
  readonly departures: readonly Position[];
}

/** What this server's role adds to the position. Call it before reading the history, which it brings up to date. */
export type DescribeRole = () => Pick<Recorded, 'holding' | 'originRunId'> & { readonly database: number };

export class PositionRecord {
  private readonly kernel: Kernel;
  private readonly history: History;
  private readonly aof: Aof;
  private readonly describeRole: DescribeRole;
  /** As of the last annotation: the AOF's size, and the offset less that. */
  private noted = { aofBytes: -1, drift: 0 };

  constructor(kernel: Kernel, history: History, describeRole: DescribeRole) {
    const aof = kernel.get(Aof);
    this.kernel = kernel;
    this.history = history;
    this.aof = aof;
    this.describeRole = describeRole;
    kernel.get(FileExtensions).fieldSources.push(() => {
      // After this a master's stream names its database again, whichever the fields say.
      kernel.effects.restart();
      return this.fields();
    });
    history.forked.add(() => this.annotate());
    history.grew.add(() => {
      if (kernel.role === 'master' && history.offset - aof.consumedBytes !== this.noted.drift) this.annotate();
    });
    kernel.everySecond.add(() => this.annotateReplica());
  }

  /** For a replica that has run commands since its last note. */
  annotateReplica(): void {
    this.kernel.effects.flush();
    if (this.kernel.role === 'replica' && this.aof.consumedBytes !== this.noted.aofBytes) this.annotate();
  }

  annotate(): void {
    const { aof, history } = this;
    if (!aof.isEnabled) return;
    this.kernel.effects.flush();
    aof.annotate(ANNOTATION, Object.entries(this.fields()).flat().join(' '));
    this.noted = { aofBytes: aof.consumedBytes, drift: history.offset - aof.consumedBytes };
  }

  private fields(): Fields {
    const { history } = this;
    const { database, holding, originRunId } = this.describeRole();
    const ancestry = {
      ...(originRunId !== '' && { 'repl-origin': originRunId }),
      ...(history.departures.length > 0 && { 'repl-departures': formatPositions(history.departures) }),
    };
    if (history.backlog === undefined) return { ...ancestry, 'repl-uncounted-from': history.offset };
    return {
      ...ancestry,
      'repl-stream-db': database,
      'repl-id': history.id,
      'repl-offset': history.offset,
      ...(this.kernel.role === 'replica' && { 'repl-role': 'replica' }),
      ...(holding?.masterRunId && {
        'repl-master-run-id': holding.masterRunId,
        'repl-write-offset': holding.position.offset,
      }),
    };
  }
}

export function readPosition({ fields: baseFields, annotations, commandBytes = 0 }: Provenance): Recorded {
  const note = annotations?.get(ANNOTATION);
  const fields =
    note === undefined
      ? baseFields
      : new Map(Array.from(note.value.matchAll(/(\S+) (\S+)/g), ([, name, value]) => [name!, value!]));
  const id = fields.get('repl-id');
  const offset = Number(fields.get('repl-offset'));
  const originRunId = /^\w{40}$/.exec(fields.get('repl-origin') ?? '')?.[0] ?? '';
  const ancestry = (last: Position | undefined) => {
    const earlier = parsePositions(fields.get('repl-departures')).filter(({ id }) => id !== last?.id);
    return { originRunId, departures: [...earlier, ...(last ? [last] : [])].slice(-MOST_DEPARTURES) };
  };
  if (id?.length !== 40 || !Number.isSafeInteger(offset)) {
    // A snapshot from before the history began lacks every write in it. An AOF would have noted the beginning.
    const last = { id: originRunId, offset: Number(fields.get('repl-uncounted-from')) };
    const isKnown = originRunId !== '' && Number.isSafeInteger(last.offset);
    return { position: undefined, database: undefined, holding: undefined, ...ancestry(isKnown ? last : undefined) };
  }
  const laterBytes = commandBytes - (note?.commandBytes ?? 0);
  const masterRunId = fields.get('repl-master-run-id');
  const position = laterBytes > 0 && fields.has('repl-role') ? undefined : { id, offset: offset + laterBytes };
  return {
    position,
    ...ancestry(position),
    database:
      laterBytes === 0 && (note === undefined || fields.has('repl-role'))
        ? Math.max(0, Number(fields.get('repl-stream-db') ?? 0))
        : undefined,
    holding:
      masterRunId === undefined
        ? undefined
        : { masterRunId, position: { id, offset: Number(fields.get('repl-write-offset')) } },
  };
}
