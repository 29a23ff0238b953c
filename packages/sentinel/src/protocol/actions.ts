export type Level = 'verbose' | 'notice' | 'warning';

/** What the state machine asks of its driver, in the order to perform it. All text is byte strings. */
export type Action =
  /** Always first: a voter that crashed after replying could otherwise vote twice. */
  | { readonly kind: 'persist' }
  | { readonly kind: 'connect'; readonly connection: number; readonly ip: string; readonly port: number }
  | { readonly kind: 'send'; readonly connection: number; readonly words: readonly string[] }
  | { readonly kind: 'close'; readonly connection: number }
  | { readonly kind: 'resolve'; readonly host: string }
  /** To be logged, and published on the channel named `type`. */
  | { readonly kind: 'event'; readonly level: Level; readonly type: string; readonly text: string }
  | { readonly kind: 'log'; readonly level: Level; readonly text: string }
  | { readonly kind: 'run-script'; readonly argv: readonly string[] }
  /** SENTINEL SIMULATE-FAILURE. */
  | { readonly kind: 'crash' };
