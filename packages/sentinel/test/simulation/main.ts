import { runFromCommandLine } from '@cinnabar/simulator';
import { storm } from './scenario.ts';

runFromCommandLine(storm);
