import { Tokenizer as LibraryTokenizer } from 'tokenizers';
import { readText } from '../base/files.js';
import { askOnce } from '../base/threads.js';
import { CachedChunks } from './cached-chunks.js';
import { type CompiledTokenizer, compileTokenizer, notATokenizer } from './compile.js';
import type { Tokenized, Tokenizer } from './tokenizer.js';
import { Unigram } from './unigram.js';
import { WordPieces } from './wordpieces.js';

// A multilingual vocabulary would stall the event loop, and leave 100 MB of garbage in its heap.
const LARGE_CHARS = 2 ** 20;
const COMPILE_THREAD = new URL('./compile-thread.js', import.meta.url);

type Splitter = Pick<Tokenizer, 'tokenize'>;

/** An encoder's own tokenizer, from its tokenizer.json. */
export class Subwords implements Tokenizer {
  private constructor(
    readonly definition: string,
    private readonly splitter: Splitter,
    readonly opening: number[],
    readonly closing: number[],
  ) {}

  static async read(path: string): Promise<Subwords> {
    return Subwords.parse(await readText(path), path);
  }

  static async parse(definition: string, path: string): Promise<Subwords> {
    const { settings, tables } =
      definition.length > LARGE_CHARS
        ? await askOnce<CompiledTokenizer>(COMPILE_THREAD, [definition, path])
        : compileTokenizer(definition, path);
    try {
      const library = LibraryTokenizer.fromString(settings);
      const sample = await library.encode('a 𐌰'); // fails if it cannot stand an unknown letter
      const [ids, isMark] = [sample.getIds(), sample.getSpecialTokensMask()];
      const opening = ids.slice(0, isMark.indexOf(0));
      const closing = ids.slice(isMark.lastIndexOf(0) + 1);
      return new Subwords(definition, splitterFor(tables, library), opening, closing);
    } catch (cause) {
      throw notATokenizer(path, cause);
    }
  }

  tokenize(texts: readonly string[]): Promise<Tokenized[]> {
    return this.splitter.tokenize(texts);
  }
}

function splitterFor(tables: CompiledTokenizer['tables'], library: LibraryTokenizer): Splitter {
  if (!tables) return new CachedChunks(library);
  const normaliser = library.getNormalizer()!;
  return tables.kind === 'wordpiece'
    ? new WordPieces(tables, normaliser)
    : new Unigram(tables, normaliser);
}
