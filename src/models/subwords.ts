import { Tokenizer } from 'tokenizers';
import { messageOf } from '../base/errors.js';
import { readText } from '../base/files.js';
import { parseJson } from '../base/validate.js';
import { CachedChunks } from './cached-chunks.js';
import { damaged } from './formats/safetensors.js';
import { checkTokenizer } from './formats/tokenizer-file.js';
import type { Tokenised, Tokeniser } from './tokeniser.js';
import { WordPieces } from './wordpieces.js';

/** An encoder's own tokenizer, from its tokenizer.json. */
export class Subwords implements Tokeniser {
  private constructor(
    readonly definition: string,
    private readonly splitter: Pick<Tokeniser, 'tokenise'>,
    readonly opening: number[],
    readonly closing: number[],
  ) {}

  static async read(path: string): Promise<Subwords> {
    return Subwords.parse(await readText(path), path);
  }

  static async parse(definition: string, path: string): Promise<Subwords> {
    const parsed = Object(parseJson(definition, path, 'BAD_MODEL'));
    try {
      const { added_tokens: added = [], ...settings } = parsed;
      checkTokenizer(settings);
      const pieces = WordPieces.of(parsed);
      const tokenizer = Tokenizer.fromString(
        JSON.stringify({
          ...settings,
          // The library is then asked only for the marks, and is spared a large vocabulary.
          ...(pieces && { model: { ...settings.model, vocab: { [settings.model.unk_token]: 0 } } }),
          // Without its special tokens, a tokenizer reads "[SEP]" in a user's text as text.
          added_tokens: added.filter((token: { special?: boolean }) => !token.special),
          padding: null,
          truncation: null,
        }),
      );
      const sample = await tokenizer.encode('a 𐌰'); // fails if it cannot stand an unknown letter
      const [ids, isMark] = [sample.getIds(), sample.getSpecialTokensMask()];
      const opening = ids.slice(0, isMark.indexOf(0));
      const closing = ids.slice(isMark.lastIndexOf(0) + 1);
      return new Subwords(definition, pieces ?? new CachedChunks(tokenizer), opening, closing);
    } catch (cause) {
      throw damaged(path, `not a tokenizer (${messageOf(cause)})`);
    }
  }

  tokenise(texts: readonly string[]): Promise<Tokenised[]> {
    return this.splitter.tokenise(texts);
  }
}
