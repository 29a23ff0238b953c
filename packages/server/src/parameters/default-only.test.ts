import { Config, loadConfig, parameter } from '@cinnabar/config';
import { expect, test } from 'vitest';
import { defaultOnly } from './default-only.ts';

test('a setting that is unsafe to ignore takes only its default, from a file or from CONFIG SET', () => {
  const config = new Config([defaultOnly(parameter.boolean({ name: 'durable', default: false, summary: '' }))]);
  const refusal = 'this version does not support durable';
  expect(() => loadConfig(config, { stdin: 'durable no\ndurable yes' })).toThrow(`>>> 'durable yes'\n${refusal}`);
  expect(() => config.setByName([['durable', 'yes']])).toThrow(refusal);
});
