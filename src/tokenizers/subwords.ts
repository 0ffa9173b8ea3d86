import type { Tokenizer as LibraryTokenizer } from 'tokenizers';
import { messageOf, PolysemeError } from '../base/errors.js';
import { askOnce } from '../base/threads.js';
import { CachedChunks } from './cached-chunks.js';
import { type CompiledTokenizer, compileTokenizer, notATokenizer } from './compile.js';
import { precompiledTokenizer } from './precompiled.js';
import type { Tokenizer } from './tokenizer.js';
import { Unigram } from './unigram.js';
import { WordPieces } from './wordpieces.js';

// A multilingual vocabulary would stall the event loop, and leave 100 MB of garbage in its heap.
const LARGE_CHARS = 2 ** 20;
const COMPILE_THREAD = new URL('./compile-thread.js', import.meta.url);

/** An encoder's own tokenizer, from the text of its tokenizer.json. */
export async function subwordTokenizer(definition: string, path: string): Promise<Tokenizer> {
  const { settings, tables, marks } =
    definition.length > LARGE_CHARS
      ? await askOnce<CompiledTokenizer>(COMPILE_THREAD, [definition, path])
      : ((await precompiledTokenizer(definition)) ?? compileTokenizer(definition, path));
  if (tables?.kind === 'wordpiece' && marks) {
    const splitter = new WordPieces(tables);
    return { definition, ...marks, tokenize: (texts) => splitter.tokenize(texts) };
  }
  const { Tokenizer } = await importLibrary(path);
  try {
    const library = Tokenizer.fromString(settings);
    const sample = await library.encode('a 𐌰'); // fails if it cannot stand an unknown letter
    const [ids, isMark] = [sample.getIds(), sample.getSpecialTokensMask()];
    const opening = ids.slice(0, isMark.indexOf(0));
    const closing = ids.slice(isMark.lastIndexOf(0) + 1);
    const splitter = splitterFor(tables, library);
    return { definition, opening, closing, tokenize: (texts) => splitter.tokenize(texts) };
  } catch (cause) {
    throw notATokenizer(path, cause);
  }
}

function importLibrary(path: string): Promise<typeof import('tokenizers')> {
  return import('tokenizers').catch((cause: unknown) => {
    throw new PolysemeError(
      'ADDON_UNAVAILABLE',
      `${path} needs the tokenizers package, an addon that did not load (${messageOf(cause).split('\n')[0]}). ` +
        'Run "npm install tokenizers" and allow addons, or use a model with a WordPiece vocabulary, such as the English one.',
      { cause },
    );
  });
}

function splitterFor(
  tables: CompiledTokenizer['tables'],
  library: LibraryTokenizer,
): Pick<Tokenizer, 'tokenize'> {
  if (!tables) return new CachedChunks(library);
  return tables.kind === 'wordpiece'
    ? new WordPieces(tables)
    : new Unigram(tables, library.getNormalizer()!);
}
