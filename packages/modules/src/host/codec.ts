/** Modules' values and catalogues in the RDB format. Each is an id, which holds a name and a version, then items. */

import { encodeUtf8, quote, Slice } from '@cinnabar/bytes';
import { Arguments, ReplyError } from '@cinnabar/kernel';
import { HEAP_FULL, Type } from '@cinnabar/keyspace';
import {
  moduleNameOf,
  moduleVersionOf,
  Opcode,
  RdbError,
  type RdbReader,
  RdbType,
  RdbWriter,
  type Section,
  Starved,
  skipModuleItems,
  type ValueCodec,
} from '@cinnabar/rdb';
import type { Room } from '../api/index.ts';
import { ArgumentCursor } from './arguments.ts';
import { describeFault } from './data.ts';
import { ItemReader, ItemWriter, savedIdOf, VERSION_BASE } from './items.ts';
import type { LoadedModule } from './loaded-module.ts';
import { Box, type ModuleCursor, type ModuleValues } from './values.ts';

/** Redis's mark for a module's data that comes before the keys. */
const BEFORE_KEYS = 1;
const CATALOGUE_VERSION = 0;
const LONGEST_QUOTED_WORD = 128;

function loadBox({ types, heap }: ModuleValues, reader: RdbReader): Box {
  const id = reader.unsigned();
  const name = moduleNameOf(id);
  const version = moduleVersionOf(id) - VERSION_BASE;
  const type = types.get(name);
  const subject = `its value, of the type '${name}',`;
  if (version < 0) throw new RdbError(`${subject} was saved by a C module, whose format this server cannot read`);
  if (type === undefined) throw new RdbError(`${subject} needs a module that is not loaded`);
  if (version > type.definition.version) throw new RdbError(`${subject} needs a newer version of its module`);
  const items = new ItemReader(reader, heap);
  try {
    const box = new Box(type, type.definition.load(items, version));
    items.end();
    return box;
  } catch (fault) {
    if (fault instanceof Starved || fault === HEAP_FULL) throw fault;
    throw new RdbError(`${subject} is damaged: ${describeFault(fault)}`);
  }
}

export function moduleCodec(values: ModuleValues): ValueCodec<ModuleCursor> {
  return {
    type: Type.Module,
    rdbTypes: [RdbType.Module2],
    rdbTypeOf: () => RdbType.Module2,
    save({ box }, writer) {
      writer.size(box.type.savedId);
      box.save(writer);
      return undefined;
    },
    load: (_rdbType, reader, cursor) => void cursor.hold(loadBox(values, reader)),
    digest({ box }, digest) {
      const writer = new RdbWriter();
      box.save(writer);
      digest.mix(writer.written);
    },
  };
}

function saveCatalogue(module: LoadedModule, writer: RdbWriter): void {
  const commands = module.listCatalogue();
  // A file with no trace of modules is one that Redis can load.
  if (commands.length === 0) return;
  const items = new ItemWriter(writer);
  writer.byte(Opcode.ModuleData);
  writer.size(savedIdOf(module.definition.catalogue!.name, CATALOGUE_VERSION));
  items.number(BEFORE_KEYS);
  items.number(commands.length);
  for (const words of commands) {
    items.number(words.length);
    for (const word of words) items.data(word);
  }
  items.end();
}

function checkCommand({ definition }: LoadedModule, words: Slice[]): void {
  try {
    definition.catalogue!.check?.(new ArgumentCursor(Arguments.of(words)));
  } catch (fault) {
    const start = words.slice(0, 2).map((word) => quote(word.asBuffer().toString('latin1', 0, LONGEST_QUOTED_WORD)));
    const cause = fault instanceof ReplyError ? fault.text : describeFault(fault);
    throw new RdbError(`the module '${definition.name}' cannot read ${start.join(' ')}: ${cause}`);
  }
}

function readCatalogue(module: LoadedModule, items: ItemReader): ArgumentCursor[] {
  const commands: ArgumentCursor[] = [];
  items.integer(BEFORE_KEYS, BEFORE_KEYS);
  for (let left = items.integer(0, Infinity); left > 0; left--) {
    const words: Slice[] = [];
    for (let count = items.integer(1, Infinity); count > 0; count--) words.push(Slice.of(items.bytes()));
    checkCommand(module, words);
    commands.push(new ArgumentCursor(Arguments.of(words)));
  }
  items.end();
  return commands;
}

export function catalogueSection(modules: ReadonlyMap<string, LoadedModule>, room: Room): Section {
  const keepers = (): LoadedModule[] => [...modules.values()].filter(({ definition }) => definition.catalogue);
  return {
    opcode: Opcode.ModuleData,
    save(writer) {
      for (const module of keepers()) saveCatalogue(module, writer);
    },
    toCommands: () => keepers().flatMap((module) => module.listCatalogue().map((words) => words.map(encodeUtf8))),
    beginLoad() {
      const read = new Map<LoadedModule, ArgumentCursor[]>();
      return {
        read(reader, warnings) {
          const id = BigInt(reader.unsigned());
          const module = keepers().find(
            ({ definition }) => savedIdOf(definition.catalogue!.name, CATALOGUE_VERSION) === id,
          );
          if (module !== undefined) return void read.set(module, readCatalogue(module, new ItemReader(reader, room)));
          skipModuleItems(reader);
          warnings.push(`The settings of the module type '${moduleNameOf(id)}' were not loaded`);
        },
        commit() {
          for (const module of keepers()) module.restoreCatalogue(read.get(module) ?? []);
        },
      };
    },
  };
}
