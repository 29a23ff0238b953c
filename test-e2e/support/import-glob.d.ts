interface ImportMeta {
  /** The default exports of the files that match, by path. Resolved by vitest and by scripts/run.mjs. */
  glob<T>(pattern: string, options: { eager: true; import: 'default' }): Record<string, T>;
}
