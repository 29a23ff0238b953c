import { ConfigError, parameter } from '@cinnabar/config';

const BYTE_ORDER_LOCALE = /^(C|POSIX)?([.@]|$)/;

/** The language tag for a POSIX locale name such as `en_US.UTF-8`, or undefined if Node has no such collation. */
function tagOf(locale: string): string | undefined {
  const tag = /^[a-z]{2,3}(_[A-Z]{2})?(?=[.@]|$)/.exec(locale)?.[0].replace('_', '-');
  return tag === undefined ? undefined : Intl.Collator.supportedLocalesOf(tag)[0];
}

export const localeCollate = parameter.string({
  name: 'locale-collate',
  default: '',
  summary: "The locale by which SORT ALPHA compares; empty takes the environment's.",
  refine(locale) {
    if (!BYTE_ORDER_LOCALE.test(locale) && tagOf(locale) === undefined) throw new ConfigError('Invalid locale name');
    return locale;
  },
});

/** The order of text under `locale-collate`. */
export class Collation {
  private locale: string | undefined;
  private collator: Intl.Collator | undefined;

  /** Undefined for the order of bytes. */
  collatorFor(setting: string): Intl.Collator | undefined {
    if (setting !== this.locale) {
      const { env } = process;
      const tag = tagOf(setting || env.LC_ALL || env.LC_COLLATE || env.LANG || '');
      this.collator = tag === undefined ? undefined : new Intl.Collator(tag);
      this.locale = setting;
    }
    return this.collator;
  }
}
