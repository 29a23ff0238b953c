/** Keeps a deployment's history and timeline across restarts. The dashboard works on without it. */
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeSystemError, replaceFile } from '@cinnabar/config';
import type { Address } from '@cinnabar/topology';
import * as v from 'valibot';
import { samplesSchema } from './history.ts';
import { eventSchema } from './timeline.ts';

const stateSchema = v.object({ samples: samplesSchema, events: v.array(eventSchema) });
type State = v.InferOutput<typeof stateSchema>;

export class StateFile {
  private readonly path: string;
  private hasWarned = false;

  constructor(
    private readonly dir: string,
    seed: Address,
    private readonly log: (line: string) => void,
  ) {
    this.path = join(dir, `${encodeURIComponent(seed)}.json`);
  }

  read(): State | undefined {
    try {
      return v.parse(stateSchema, JSON.parse(readFileSync(this.path, 'utf8')));
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      if (!isMissing) this.log(`${this.path} cannot be read, so history starts afresh`);
      return undefined;
    }
  }

  write(state: State): void {
    try {
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      replaceFile(this.path, Buffer.from(JSON.stringify(state)));
    } catch (error) {
      if (!this.hasWarned) this.log(`History cannot be saved in ${this.path}: ${describeSystemError(error)}`);
      this.hasWarned = true;
    }
  }
}
