/** Cuts text into words, in the same way for documents and for queries. */

const BACKSLASH = 0x5c;
const HAN = /\p{Script=Han}/u;
/** Segmenting takes time that is quadratic in the length of the text. */
const RUN = /(?:[\0-\x7f]|[^\p{P}\p{Z}]){1,256}/gu;

export const DEFAULT_STOP_WORDS =
  'a is the an and are as at be but by for if in into it no not of on or such that their then there these they this to was will with';

/** Letters, digits, the underscore, and for a first cut everything beyond ASCII. */
function isWordCode(code: number): boolean {
  return (
    (code >= 0x61 && code <= 0x7a) ||
    (code >= 0x30 && code <= 0x39) ||
    code > 0x7f ||
    code === 0x5f ||
    (code >= 0x41 && code <= 0x5a)
  );
}

export function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, '$1');
}

export class Tokenizer {
  private segmenter: Intl.Segmenter | undefined;

  /** In lower case. A backslash makes the next character part of the word. */
  wordsOf(original: string): string[] {
    const text = original.toLowerCase();
    const words: string[] = [];
    for (let at = 0; at < text.length; at++) {
      const start = at;
      let isPlain = true;
      for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code === BACKSLASH) at++;
        else if (!isWordCode(code)) break;
        if (code === BACKSLASH || code > 0x7f) isPlain = false;
      }
      if (!isPlain) this.split(unescaped(text.slice(start, at)), words);
      else if (at > start) words.push(text.slice(start, at));
    }
    return words;
  }

  /** Chinese is written without spaces, so its words are found with a dictionary. */
  private split(text: string, words: string[]): void {
    for (const run of text.match(RUN) ?? []) {
      if (HAN.test(run)) {
        this.segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
        for (const { segment, isWordLike } of this.segmenter.segment(run)) if (isWordLike) words.push(segment);
      } else words.push(run);
    }
  }
}
