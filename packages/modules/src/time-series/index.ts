import { defineModule } from '../api/index.ts';
import { labelCommands } from './label-commands.ts';
import { LabelIndex } from './label-index.ts';
import { readCommands } from './read-commands.ts';
import { seriesType } from './series-type.ts';
import { writeCommands } from './write-commands.ts';

export const timeSeriesModule = defineModule({
  name: 'timeseries',
  version: 80200,
  types: [seriesType],
  commands: { ...writeCommands, ...readCommands, ...labelCommands },
  startsOnFirstUse: true,
  start: () => new LabelIndex(),
});
