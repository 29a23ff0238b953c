import { ConfigError, parameter } from '@cinnabar/config';
import type { Feature } from '@cinnabar/kernel';
import { Notifier } from './notifier.ts';

/** The classes that `A` stands for. */
const ALL_CLASSES = [...'g$lshzxetda'];
const OTHER_FLAGS = [...'nocKEmSTIV'];

function lettersOf(setting: string): Set<string> {
  return new Set(setting.replaceAll('A', ALL_CLASSES.join('')));
}

/** The value is in the form that CONFIG GET shows: each letter once, in a fixed order, with `A` where it applies. */
const notifyKeyspaceEvents = parameter.string({
  name: 'notify-keyspace-events',
  default: '',
  summary: 'The classes of keyspace event to publish, one letter each.',
  refine(letters) {
    const chosen = lettersOf(letters);
    const classes = ALL_CLASSES.filter((letter) => chosen.has(letter));
    const others = OTHER_FLAGS.filter((letter) => chosen.has(letter));
    if (classes.length + others.length < chosen.size) {
      throw new ConfigError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
    }
    return (classes.length === ALL_CLASSES.length ? 'A' : classes.join('')) + others.join('');
  },
});

/** It needs pub/sub to be installed first. */
export const notificationsFeature: Feature = {
  parameters: [notifyKeyspaceEvents],
  install(kernel) {
    const notifier = new Notifier(kernel);
    kernel.config.watch(notifyKeyspaceEvents, (setting) => notifier.choose(lettersOf(setting)));
  },
};
