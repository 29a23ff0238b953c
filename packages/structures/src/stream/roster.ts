/** The groups of a stream, or the consumers of a group. There are mostly one or two, which then need no table. */
import { bytesEqual, hashOf, Slice } from '@cinnabar/bytes';
import { NULL, offsetOf, type Pointer } from '../arena/pointer.ts';
import type { StreamMemory } from './memory.ts';

const MOST_UNINDEXED = 8;

/** What a roster lists. Its name is in the arena. */
export class Named {
  /** The roster's links. */
  previous: this | undefined = undefined;
  next: this | undefined = undefined;
  nextWithHash: this | undefined = undefined;
  readonly nameHash: number;
  protected readonly memory: StreamMemory;
  private readonly nameLength: number;
  namePointer: Pointer;

  constructor(memory: StreamMemory, name: Slice) {
    this.memory = memory;
    this.nameHash = hashOf(name);
    this.nameLength = name.length;
    this.namePointer = memory.allocate(Math.max(name.length, 1));
    name.copyTo(memory.arena.viewOf(this.namePointer), offsetOf(this.namePointer));
  }

  /** Good for one command. */
  get name(): Slice {
    const name = new Slice().set(
      this.memory.arena.viewOf(this.namePointer),
      offsetOf(this.namePointer),
      this.nameLength,
    );
    name.knownHash = this.nameHash;
    return name;
  }

  isCalled({ view, start, length }: Slice): boolean {
    const { namePointer } = this;
    if (length !== this.nameLength) return false;
    return bytesEqual(this.memory.arena.viewOf(namePointer), offsetOf(namePointer), view, start, length);
  }

  /** It may have been removed meanwhile. */
  relocateName(): void {
    if (this.namePointer !== NULL) this.namePointer = this.memory.arena.relocate(this.namePointer);
  }

  freeName(): void {
    this.memory.free(this.namePointer);
    this.namePointer = NULL;
  }
}

export class Roster<Member extends Named> {
  size = 0;
  /** The rest follow by `next`, in no particular order. */
  first: Member | undefined = undefined;
  private byHash: Map<number, Member> | undefined = undefined;

  get(name: Slice): Member | undefined {
    const { byHash } = this;
    let member = byHash === undefined ? this.first : byHash.get(hashOf(name));
    while (member !== undefined && !member.isCalled(name)) {
      member = byHash === undefined ? member.next : member.nextWithHash;
    }
    return member;
  }

  /** No other member may have its name. */
  add(member: Member): void {
    member.next = this.first;
    if (this.first !== undefined) this.first.previous = member;
    this.first = member;
    this.size++;
    if (this.byHash !== undefined) index(this.byHash, member);
    else if (this.size > MOST_UNINDEXED) {
      this.byHash = new Map();
      for (const each of this.list()) index(this.byHash, each);
    }
  }

  /** Also frees its name. */
  remove(member: Member): void {
    const { previous, next } = member;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next !== undefined) next.previous = previous;
    this.size--;
    member.freeName();
    if (this.byHash !== undefined) unindex(this.byHash, member);
  }

  list(): Member[] {
    const members = new Array<Member>(this.size);
    for (let member = this.first, i = 0; member !== undefined; member = member.next) members[i++] = member;
    return members;
  }

  sortedByName(): Member[] {
    return this.size < 2 ? this.list() : this.list().sort((a, b) => a.name.compare(b.name));
  }
}

function index<Member extends Named>(byHash: Map<number, Member>, member: Member): void {
  member.nextWithHash = byHash.get(member.nameHash);
  byHash.set(member.nameHash, member);
}

function unindex<Member extends Named>(byHash: Map<number, Member>, member: Member): void {
  const { nameHash, nextWithHash } = member;
  let before = byHash.get(nameHash)!;
  if (before !== member) {
    while (before.nextWithHash !== member) before = before.nextWithHash!;
    before.nextWithHash = nextWithHash;
  } else if (nextWithHash === undefined) byHash.delete(nameHash);
  else byHash.set(nameHash, nextWithHash);
}
