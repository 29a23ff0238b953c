/** Memory by prefix, and the biggest keys. Only totals are kept, so any number of keys can be measured. */
import { useEffect, useState } from 'preact/hooks';
import type { Bytes } from '../../src/api/procedure.ts';
import type { Output } from '../api.ts';
import { patternOfPrefix } from '../bytes.ts';
import { formatCount, formatSize } from '../format.ts';
import { useAction, useCurrent } from '../hooks.ts';
import { Button, Stat } from '../parts/controls.tsx';
import { Empty, Loading, Problems } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { linkTo } from '../route.ts';
import { SelectionBar, stepsOf, useSelection } from './selection.tsx';
import { KeyLink, showKey, TypeBadge } from './types.tsx';

type Measured = Output<'measureKeys'>['rows'][number];

const BIGGEST_KEYS = 50;
const MOST_PREFIXES = 2000;

class Analysis {
  keyCount = 0;
  memory = 0;
  biggest: Measured[] = [];
  readonly problems = new Set<string>();
  /** The empty prefix stands for keys that have none, or one too many. */
  readonly groups = new Map<Bytes, { prefix: Bytes; keyCount: number; memory: number }>();
  /** Keys are grouped by the part after the plain start of the pattern, so a narrower pattern goes a level down. */
  private readonly commonLength: number;

  constructor(pattern: Bytes) {
    this.commonLength = /^(?:\\.|[^*?[\\])*/s.exec(pattern)![0].replace(/\\(.)/gs, '$1').length;
  }

  add(keys: readonly Measured[]): void {
    for (const { key, memory } of keys) {
      const own = key.slice(0, key.indexOf(':', this.commonLength) + 1);
      const prefix = this.groups.has(own) || this.groups.size < MOST_PREFIXES ? own : '';
      const group = this.groups.get(prefix) ?? { prefix, keyCount: 0, memory: 0 };
      this.groups.set(prefix, group);
      for (const total of [group, this]) {
        total.keyCount++;
        total.memory += memory;
      }
    }
    this.biggest = [...this.biggest, ...keys].sort((a, b) => b.memory - a.memory).slice(0, BIGGEST_KEYS);
  }
}

export function Memory() {
  const { call, route } = useCurrent();
  const selection = useSelection();
  const [result, setResult] = useState<{ analysis: Analysis; isWhole: boolean }>();
  const measuring = useAction();
  const measure = () =>
    measuring.run(async (signal) => {
      const analysis = new Analysis(selection.pattern);
      setResult(undefined);
      for await (const step of stepsOf((cursor) => call('measureKeys', { ...selection, cursor }), signal)) {
        analysis.add(step.rows);
        for (const problem of step.problems) analysis.problems.add(problem);
        setResult({ analysis, isWhole: step.cursor === undefined });
      }
    });
  useEffect(() => {
    if (result !== undefined || measuring.isBusy) void measure();
  }, [JSON.stringify(selection)]);
  const analysis = result?.analysis;
  const prefixLink = ({ prefix }: { prefix: Bytes }) =>
    prefix ? <a href={linkTo({ ...route, pattern: patternOfPrefix(prefix) })}>{showKey(prefix)}*</a> : '(other keys)';
  return (
    <>
      <div class="row">
        <SelectionBar onSameSearch={measure} />
        <span class="spacer" />
        <Button kind={measuring.isBusy ? undefined : 'primary'} onClick={measuring.isBusy ? measuring.stop : measure}>
          {measuring.isBusy ? 'Stop' : 'Analyse'}
        </Button>
      </div>
      <Problems of={[measuring.error, ...(analysis?.problems ?? [])]} />
      {!analysis && measuring.isBusy && <Loading />}
      {!analysis && !measuring.isBusy && (
        <Empty icon="memory" title="See where the memory goes">
          <p>An analysis scans the keys in small steps and asks for the size of each. Stop it early to get a sample.</p>
        </Empty>
      )}
      {analysis && (
        <section class="card stats">
          <Stat label={result.isWhole ? 'Keys' : 'Keys so far'} value={formatCount(analysis.keyCount)} />
          <Stat label="Memory" value={formatSize(analysis.memory)} />
          <Stat label="Mean size" value={formatSize(analysis.memory / (analysis.keyCount || 1))} />
        </section>
      )}
      {analysis && analysis.keyCount > 0 && (
        <div class="halves">
          <section class="stack">
            <h2>By prefix</h2>
            <Table
              rows={[...analysis.groups.values()]}
              sortedBy="Memory"
              columns={[
                { title: 'Prefix', kind: 'wide', value: ({ prefix }) => prefix, cell: prefixLink },
                { title: 'Keys', kind: 'number', value: ({ keyCount }) => keyCount },
                { title: 'Memory', kind: 'bar', value: ({ memory }) => memory, format: formatSize },
              ]}
            />
          </section>
          <section class="stack">
            <h2>Biggest keys</h2>
            <Table
              rows={analysis.biggest}
              sortedBy="Memory"
              columns={[
                { title: 'Key', kind: 'wide', cell: ({ key }) => <KeyLink name={key} scope={selection} /> },
                { title: 'Type', cell: ({ type }) => <TypeBadge type={type} /> },
                { title: 'Memory', kind: 'bar', value: ({ memory }) => memory, format: formatSize },
              ]}
            />
          </section>
        </div>
      )}
    </>
  );
}
