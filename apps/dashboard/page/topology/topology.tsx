import { useState } from 'preact/hooks';
import type { JobView } from '../../src/watch/jobs.ts';
import { formatCompact, formatCount, formatSize, formatTime, plural, sum } from '../format.ts';
import { useAction, useCurrent } from '../hooks.ts';
import { RecentLoad } from '../monitor/charts.tsx';
import { Button, Stat } from '../parts/controls.tsx';
import { Empty, Problems } from '../parts/states.tsx';
import { isUp } from './health.ts';
import { NodeMap, SlotBar } from './map.tsx';
import { MoveSlots } from './operations.tsx';

const JOB_TONES = { running: 'warn', done: 'good', failed: 'bad', stopped: 'bad' };

function Job({ job: { title, state, message, progress } }: { job: JobView }) {
  const { call, isReadOnly } = useCurrent();
  const stopping = useAction();
  return (
    <section class="card job" role="status">
      <div class="row">
        <h2>{title}</h2>
        <span class={`pill ${JOB_TONES[state]}`}>{state}</span>
        <span class="spacer" />
        {state === 'running' && progress && !isReadOnly && (
          <Button disabled={stopping.isBusy} onClick={() => stopping.run(() => call('stopJob', {}))}>
            Stop
          </Button>
        )}
      </div>
      <p>{message}</p>
      {state === 'running' && progress && (
        <>
          <progress max={progress.total} value={progress.done} aria-label={title} />
          <small>
            {formatCount(progress.done)} of {formatCount(progress.total)} slots · {plural(progress.keysMoved, 'key')}
          </small>
        </>
      )}
      <Problems of={[stopping.error]} />
    </section>
  );
}

function Timeline() {
  const { events } = useCurrent().site;
  return (
    <section class="card timeline">
      <h2>Timeline</h2>
      {events.length === 0 && (
        <Empty icon="clock" title="All quiet">
          <p>Failures, promotions and slot moves appear here as they happen.</p>
        </Empty>
      )}
      <ol>
        {events.map(({ time, tone, text }) => (
          <li key={time + text}>
            <i class={`dot ${tone}`} />
            <p>{text}</p>
            <time>{formatTime(time)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Topology() {
  const { site, isReadOnly } = useCurrent();
  const [moving, setMoving] = useState<'reshard' | 'rebalance'>();
  const { nodes, job } = site;
  const readings = nodes.flatMap(({ reading }) => reading ?? []);
  const masters = nodes.filter(({ role }) => role === 'master');
  const isBusy = job?.state === 'running';
  return (
    <>
      <section class="card stats">
        <Stat label="Nodes up" value={`${nodes.filter(isUp).length} of ${nodes.length}`} />
        <Stat label="Keys" value={formatCount(sum(masters.map(({ keys = 0 }) => keys)))} />
        <Stat
          label="Operations a second"
          value={formatCompact(Math.round(sum(readings.map((one) => one.operations))))}
        />
        <Stat label="Memory" value={formatSize(sum(readings.map(({ memory }) => memory)))} />
        <Stat label="Clients" value={formatCount(sum(readings.map(({ clients }) => clients)))} />
      </section>
      {/* Slots are open, and nodes disagree, in the course of any move. */}
      <Problems of={isBusy ? [] : site.problems} />
      <div class="topology">
        <div class="stack">
          {site.kind === 'cluster' && (
            <section class="card stack">
              <div class="row">
                <h2>Slots</h2>
                <span class="spacer" />
                {!isReadOnly && (
                  <>
                    <Button disabled={isBusy} onClick={() => setMoving('rebalance')}>
                      Rebalance
                    </Button>
                    <Button disabled={isBusy} onClick={() => setMoving('reshard')}>
                      Reshard
                    </Button>
                  </>
                )}
              </div>
              <SlotBar masters={masters} />
            </section>
          )}
          <NodeMap />
          <RecentLoad />
        </div>
        <div class="stack">
          {job && <Job job={job} />}
          <Timeline />
        </div>
      </div>
      {moving && <MoveSlots kind={moving} onClose={() => setMoving(undefined)} />}
    </>
  );
}
