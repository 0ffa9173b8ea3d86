// IPADIC, as the kuromoji package has it compiled. The tables are searched where they lie:
// kuromoji's own reader takes over twice the memory, and its analyser five times as long.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { getOrCreate } from '../../base/collections.js';
import { onFile } from '../../base/errors.js';
import { optional } from '../../base/lazy.js';

export interface Grammar {
  /** The part of speech and its subclass, such as 名詞 and サ変接続. */
  tag: string;
  subtag: string;
  /** The paradigm and the place in it, such as 五段・ラ行 and 連用形; else `*`. */
  conjugation: string;
  form: string;
  /** The dictionary form of a word that conjugates. */
  base?: string;
}

/** How to guess at a word that begins with a kind of character, such as katakana or a digit. */
interface Script {
  guessesBesideKnownWords: boolean;
  spansRuns: boolean;
}

// An entry is three 16-bit numbers, and then where its description begins. It is named by its offset.
const ENTRY_BYTES = 10;
const [OTHER_SCRIPT, SPACE_SCRIPT] = [0, 1];

/** The entries of the known words, or of the guesses. */
export class IpadicTable {
  private readonly numbers: Int16Array;
  /** After a count, each key, the number of its entries, and those entries. */
  readonly lists: Int32Array;
  private readonly listStarts: Int32Array;
  private readonly grammars = new Map<number, Grammar>();

  constructor(
    private readonly records: Buffer,
    private readonly descriptions: Buffer,
    lists: Buffer,
  ) {
    this.numbers = viewOf(Int16Array, records);
    this.lists = viewOf(Int32Array, lists);
    this.listStarts = new Int32Array(records.length / ENTRY_BYTES);
    for (let at = 1, left = this.lists[0]!; left > 0; at += 2 + this.lists[at + 1]!, left--)
      this.listStarts[this.lists[at]!] = at + 1;
  }

  /** Where in `lists` the number of a key's entries stands. */
  listOf(key: number): number {
    return this.listStarts[key]!;
  }

  leftContext(entry: number): number {
    return this.numbers[entry >> 1]!;
  }

  rightContext(entry: number): number {
    return this.numbers[(entry >> 1) + 1]!;
  }

  cost(entry: number): number {
    return this.numbers[(entry >> 1) + 2]!;
  }

  grammarOf(entry: number): Grammar {
    return getOrCreate(this.grammars, entry, () => {
      const start = this.records.readInt32LE(entry + 6);
      const line = this.descriptions.toString('utf8', start, this.descriptions.indexOf(0, start));
      const [, tag = '', subtag = '', , , conjugation = '', form = '', base] = line.split(',');
      return { tag, subtag, conjugation, form, base: form === '*' ? undefined : base };
    });
  }
}

export interface Ipadic {
  /** A double-array trie over the words' UTF-8. Its values are the keys of `known`. */
  trie: { base: Int32Array; check: Int32Array };
  known: IpadicTable;
  /** Its keys are places in `scripts`. */
  guesses: IpadicTable;
  scripts: Script[];
  scriptOfCharacter: Uint8Array;
  /** The two sizes of a matrix, and then its costs: a row for each right context. */
  connections: Int16Array;
}

export async function loadIpadic(): Promise<Ipadic> {
  const resolve = async (): Promise<string> =>
    createRequire(import.meta.url).resolve('kuromoji/package.json');
  const folder = join(dirname(await optional(resolve(), 'Japanese', 'kuromoji')), 'dict');
  const read = (name: string): Promise<Buffer> => {
    const path = join(folder, `${name}.dat.gz`);
    return onFile(path, readFile(path).then(unpacked));
  };
  const entries = async (name: string): Promise<IpadicTable> =>
    new IpadicTable(...(await Promise.all([read(name), read(`${name}_pos`), read(`${name}_map`)])));
  const [base, check, known, guesses, scripts, scriptOfCharacter, connections] = await Promise.all([
    read('base'),
    read('check'),
    entries('tid'),
    entries('unk'),
    read('unk_invoke'),
    read('unk_char'),
    read('cc'),
  ]);
  return {
    trie: { base: viewOf(Int32Array, base), check: viewOf(Int32Array, check) },
    known,
    guesses,
    scripts: scriptsIn(scripts),
    // The table files Hangul, Thai and all else that IPADIC does not name under white space.
    scriptOfCharacter: scriptOfCharacter.map((script, code) =>
      script === SPACE_SCRIPT && code !== 0x20 ? OTHER_SCRIPT : script,
    ),
    connections: viewOf(Int16Array, connections),
  };
}

/** In one piece, which spares a copy: a gzip file ends with its size. */
function unpacked(bytes: Buffer): Promise<Buffer> {
  return promisify(gunzip)(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 });
}

function viewOf<T>(
  Type: { new (buffer: ArrayBuffer, offset: number, length: number): T; BYTES_PER_ELEMENT: number },
  { buffer, byteOffset, length }: Buffer,
): T {
  return new Type(buffer as ArrayBuffer, byteOffset, length / Type.BYTES_PER_ELEMENT);
}

/** Each is two flags, a 32-bit number and a name. Zeros pad the file. */
function scriptsIn(bytes: Buffer): Script[] {
  const scripts: Script[] = [];
  for (let at = 0; bytes[at + 6]; at = bytes.indexOf(0, at + 6) + 1)
    scripts.push({ guessesBesideKnownWords: bytes[at] === 1, spansRuns: bytes[at + 1] === 1 });
  return scripts;
}
