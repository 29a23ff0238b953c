import { parameter } from '@cinnabar/config';

export const loglevel = parameter.enum({
  name: 'loglevel',
  values: ['debug', 'verbose', 'notice', 'warning', 'nothing'],
  default: 'notice',
  summary: 'The least important kind of message that is logged.',
});

export const logfile = parameter.string({
  name: 'logfile',
  default: '',
  immutable: true,
  summary: 'The file to log to; empty is standard output.',
});
