// node scripts/run.mjs packages/cluster/test/simulation/main.ts --seeds 10000
import { runFromCommandLine } from '@cinnabar/simulator';
import { either } from './scenario.ts';

runFromCommandLine(either);
