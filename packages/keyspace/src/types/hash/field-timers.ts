/**
 * Finds the hashes that have a field due. Each hash with deadlines has one timer, set to the earliest of them:
 *
 *   0              8            12       18
 *   +--------------+------------+--------+----------------+
 *   | deadline f64 | agenda i32 | ticket | length and key |
 *   +--------------+------------+--------+----------------+
 *
 * A timer names its hash by key, so that entries may move. It is filed in the agenda of the key's table, not of its
 * database, so that SWAPDB and a flush have nothing to do here.
 */
import { Slice } from '@cinnabar/bytes';
import {
  type Arena,
  DeadlineIndex,
  type DeadlineOwner,
  offsetOf,
  type Pointer,
  readKey,
  storedKeyBytes,
  TICKET_BYTES,
  writeKey,
} from '@cinnabar/structures';
import type { KeyTable } from '../../key-table.ts';
import type { Keyspace } from '../../keyspace.ts';

const AGENDA_WORD = 2;
const TICKET_AT = 12;
const KEY_AT = TICKET_AT + TICKET_BYTES;

interface Agenda {
  readonly number: number;
  readonly keys: KeyTable;
  readonly index: DeadlineIndex;
}

export class FieldTimers implements DeadlineOwner {
  private readonly keyspace: Keyspace;
  private readonly arena: Arena;
  /** By number. An agenda lasts while it has timers. */
  private readonly agendas: (Agenda | undefined)[] = [];
  private readonly agendaOfTable = new Map<KeyTable, Agenda>();

  constructor(keyspace: Keyspace) {
    this.keyspace = keyspace;
    this.arena = keyspace.arena;
  }

  indexOf(keys: KeyTable): DeadlineIndex | undefined {
    return this.agendaOfTable.get(keys)?.index;
  }

  deadlineOf(timer: Pointer): number {
    return this.arena.viewOf(timer).getFloat64(offsetOf(timer), true);
  }

  ticketOf(timer: Pointer): number {
    return offsetOf(timer) + TICKET_AT;
  }

  keyOf(timer: Pointer): Slice {
    return readKey(this.arena.viewOf(timer), offsetOf(timer) + KEY_AT, new Slice());
  }

  start(keys: KeyTable, key: Slice, deadline: number): Pointer {
    const { arena, keyspace } = this;
    const agenda = this.agendaOfTable.get(keys) ?? this.addAgenda(keys);
    const timer = arena.allocate(KEY_AT + storedKeyBytes(key.length));
    arena.viewOf(timer).setFloat64(offsetOf(timer), deadline, true);
    arena.setWord(timer, AGENDA_WORD, agenda.number);
    writeKey(arena.viewOf(timer), offsetOf(timer) + KEY_AT, key);
    agenda.index.add(timer, deadline, keyspace.kernel.nowMs);
    keyspace.expiry.watch();
    return timer;
  }

  reset(timer: Pointer, deadline: number): void {
    const isSooner = deadline < this.deadlineOf(timer);
    this.arena.viewOf(timer).setFloat64(offsetOf(timer), deadline, true);
    // The index needs no word of a postponement.
    if (!isSooner) return;
    const { index } = this.agendaOf(timer);
    index.remove(timer);
    index.add(timer, deadline, this.keyspace.kernel.nowMs);
  }

  cancel(timer: Pointer): void {
    const { number, keys, index } = this.agendaOf(timer);
    index.remove(timer);
    this.arena.free(timer);
    if (index.size > 0) return;
    this.agendas[number] = undefined;
    this.agendaOfTable.delete(keys);
  }

  relocate(timer: Pointer): Pointer {
    const moved = this.arena.relocate(timer);
    if (moved !== timer) this.agendaOf(moved).index.moved(moved);
    return moved;
  }

  private agendaOf(timer: Pointer): Agenda {
    return this.agendas[this.arena.getWord(timer, AGENDA_WORD)]!;
  }

  private addAgenda(keys: KeyTable): Agenda {
    const vacant = this.agendas.indexOf(undefined);
    const number = vacant === -1 ? this.agendas.length : vacant;
    const agenda = { number, keys, index: new DeadlineIndex(this.arena, this) };
    this.agendas[number] = agenda;
    this.agendaOfTable.set(keys, agenda);
    return agenda;
  }
}
