import { basename } from 'node:path';
import { bind, type Kernel, port } from '@cinnabar/kernel';
import { expandTitle, procTitleTemplate, setProcTitle, type TitleVariable } from './parameters.ts';

/** Keeps the title that `ps` shows in step with the settings. Node cuts it to the length of the command line. */
export function keepTitle(kernel: Kernel): void {
  const { config } = kernel;
  if (!config.get(setProcTitle)) return;
  config.watchAll([procTitleTemplate, port, bind], () => {
    process.title = expandTitle(config.get(procTitleTemplate), (variable) => describe(kernel, variable));
  });
}

function describe({ config, mode }: Kernel, variable: TitleVariable): string {
  const setting = (name: string): string => {
    const parameter = config.find(name);
    return parameter?.format(config.get(parameter)) ?? '';
  };
  switch (variable) {
    case 'title':
      return basename(process.argv[1]!);
    case 'listen-addr': {
      const anyPort = config.get(port) || Number(setting('tls-port'));
      return anyPort ? `${config.get(bind)[0] ?? '*'}:${anyPort}` : `unixsocket:${setting('unixsocket')}`;
    }
    case 'server-mode':
      return mode === 'standalone' ? '' : `[${mode}]`;
    case 'config-file':
      return config.file ?? '-';
    default:
      return setting(variable);
  }
}
