import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { IpadicFeatures, Tokenizer } from 'kuromoji';
import { fileError } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';
import type { Range } from '../analyser.js';
import { fold } from '../tokens.js';

/** A token as IPADIC describes it. */
export interface Morpheme extends Range {
  /** As written, but for case and width. */
  surface: string;
  /** The dictionary form of a word that conjugates; else the surface. */
  base: string;
  /** The part of speech and its subclass, such as 名詞 and サ変接続. */
  tag: string;
  subtag: string;
  /** The paradigm and the place in it, such as 五段・ラ行 and 連用形; else `*`. */
  conjugation: string;
  form: string;
}

// kuromoji's time grows with the square of a stretch that has no punctuation.
const PIECE = /[^、。]{0,199}[、。]|[^、。]{1,199} |[^、。]{1,200}/g;

/** IPADIC, through kuromoji. */
export class Dictionary {
  private static loading: Promise<Dictionary> | undefined;

  private constructor(private readonly tokenizer: Tokenizer<IpadicFeatures>) {}

  /** The tables are large, so they are read once. */
  static load(): Promise<Dictionary> {
    Dictionary.loading ??= loadTokenizer().then((tokenizer) => new Dictionary(tokenizer));
    return Dictionary.loading;
  }

  /** White space belongs to no morpheme. */
  parse(text: string): Morpheme[] {
    const { tidied, origins } = tidy(text);
    const morphemes: Morpheme[] = [];
    let offset = 0;
    for (const piece of tidied.match(PIECE) ?? []) {
      for (const entry of this.tokenizer.tokenize(piece)) {
        const first = offset;
        offset += entry.surface_form.length;
        const [start, end] = origins ? [origins[first]!, origins[offset]!] : [first, offset];
        if (entry.surface_form.trim() === '') continue;
        // One character may stand for several, as ㈱ does. It goes to the last of them.
        if (start === end) continue;
        const written = text.slice(start, end);
        const surface = ORDINARY.test(written) ? written : fold(written).replace(INVISIBLE, '');
        const conjugates = entry.conjugated_form !== '*';
        morphemes.push({
          start,
          end,
          surface,
          base: conjugates ? entry.basic_form : surface,
          tag: entry.pos,
          subtag: entry.pos_detail_1,
          conjugation: entry.conjugated_type,
          form: entry.conjugated_form,
        });
      }
    }
    return morphemes;
  }
}

async function loadTokenizer(): Promise<Tokenizer<IpadicFeatures>> {
  const { default: kuromoji } = await optional(import('kuromoji'), 'Japanese', 'kuromoji');
  const manifest = createRequire(import.meta.url).resolve('kuromoji/package.json');
  const dicPath = join(dirname(manifest), 'dict');
  return new Promise((resolve, reject) => {
    kuromoji
      .builder({ dicPath })
      .build((error, tokenizer) =>
        error ? reject(fileError(dicPath, error)) : resolve(tokenizer),
      );
  });
}

const ORDINARY = /^[ぁ-ゖァ-ー一-鿿々、。「」]*$/;
const LETTER = /\s|.[\p{M}\p{Cf}ﾞﾟ]{0,8}/gsu;
const INVISIBLE = /[\p{Variation_Selector}\p{Cf}]/gu;
const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
const FULL_WIDTH_SHIFT = 0xfee0;

/**
 * Spells a text as the dictionary does, so that width and composition change no analysis.
 * `origins` maps the new offsets to the old.
 */
function tidy(text: string): { tidied: string; origins?: number[] } {
  if (ORDINARY.test(text)) return { tidied: text };
  let tidied = '';
  const origins: number[] = [];
  for (const { 0: letter, index } of text.matchAll(LETTER)) {
    tidied += ORDINARY.test(letter) ? letter : tidyLetter(letter);
    while (origins.length < tidied.length) origins.push(index);
  }
  origins.push(text.length);
  return { tidied, origins };
}

function tidyLetter(letter: string): string {
  if (/^[\s\p{Cc}\p{Cf}]/u.test(letter)) return ' ';
  const plain = letter.replace(INVISIBLE, '').normalize('NFKC');
  // kuromoji miscounts surrogates. Any rare kanji or symbol is analysed as they would be.
  if (/[\ud800-\udfff]/.test(plain)) return /\p{sc=Han}/u.test(plain) ? '鿐' : '〓';
  if (plain.length > 1 && !/^\p{L}+$/u.test(plain)) return '〓';
  return plain.replace(ASCII_PUNCTUATION, (mark) =>
    String.fromCharCode(mark.charCodeAt(0) + FULL_WIDTH_SHIFT),
  );
}
