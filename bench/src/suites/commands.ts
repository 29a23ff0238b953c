/** Every data command at three sizes, in pipelines, on one server that has run them all. */
import type { Case } from '../commands/cases.ts';
import { SIZES, type Size } from '../commands/data.ts';
import { makeRun, mostRequests, type Run } from '../commands/runs.ts';
import { casesOf, SeasonedServer } from '../commands/seasoned-server.ts';
import type { Contender } from '../contender.ts';
import type { Workload } from '../workload.ts';

const MS = 1_000_000;
const SHORTEST_RUN_NS = 3 * MS;
const ROUND_NS = 12 * MS;
/** V8 has compiled a path once runs stop getting faster. */
const WARM_UP = { leastNs: 60 * MS, mostNs: 600 * MS, steadyRuns: 6 };

function nameOf({ call, type }: Case, size: Size): string {
  return `${call.replaceAll('$key', type).replace('$dump', type).replaceAll('$', '')}, ${size.name}`;
}

function workloadOf(spec: Case, size: Size): Workload {
  // The first contender settles how many requests a run has, and all get the same ones.
  let run: Run | undefined;

  async function warmUp(server: SeasonedServer): Promise<Run> {
    const dump = await server.dump(size, spec);
    const most = mostRequests(spec, size);
    let current = run ?? makeRun(spec, size, 2, dump);
    for (let spentNs = 0, bestNs = Infinity, steadyRuns = 0; spentNs < WARM_UP.mostNs; ) {
      const ns = await server.cpuNs(size, current);
      spentNs += ns;
      steadyRuns = ns > 0.95 * bestNs && ns < 1.25 * bestNs ? steadyRuns + 1 : 0;
      bestNs = Math.min(bestNs, ns);
      if (!run && ns < SHORTEST_RUN_NS && current.requests < most) {
        current = makeRun(spec, size, Math.min(most, current.requests * 4), dump);
        bestNs = Infinity;
      } else if (spentNs >= WARM_UP.leastNs && steadyRuns >= WARM_UP.steadyRuns) break;
    }
    return current;
  }

  async function prepare(contender: Contender) {
    const server = await contender.keep(SeasonedServer.start);
    await server.fill(size);
    const errorsBefore = await server.errorCount();
    if (run && contender.role === 'peer') await server.cpuNs(size, run);
    else run = await warmUp(server);
    if ((await server.errorCount()) > errorsBefore) throw new Error('it replies with an error');
    const measured = run;
    return async () => {
      let [ns, requests] = [0, 0];
      for (; ns < ROUND_NS; requests += measured.requests) ns += await server.cpuNs(size, measured);
      return { value: ns / requests };
    };
  }

  const release = () => {
    run = undefined;
  };
  return { name: nameOf(spec, size), unit: 'ns', better: 'lower', target: 0.8, rounds: 3, prepare, release };
}

export default Object.values(SIZES).flatMap((size) => casesOf(size).map((spec) => workloadOf(spec, size)));
