// A dictionary as a spreadsheet: a row for each sense, with its word and gloss.
import { basename } from 'node:path';
import { getOrCreate } from '../base/collections.js';
import { NOT_TEXT } from '../base/decoding.js';
import { PolysemeError } from '../base/errors.js';
import { streamMarkedText } from '../base/files.js';
import { forEachPaced } from '../base/pacing.js';
import { badInput } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { fold } from '../text/tokens.js';
import { counter, Dictionary, type DictionarySense, idStem, oneLine } from './dictionary.js';
import type { Inventory, Synset } from './inventory.js';
import { OTHER_POS, posNamed } from './parts-of-speech.js';
import { standardId } from './sense-ids.js';
import { COLUMNS, headerPattern, itemsIn, readSenseRows, type SenseRow } from './sense-table.js';
import { BadLines, notifyOfOtherPos, Tally } from './tallies.js';
import { loadWordNet, type WordNet } from './wordnet.js';

const LAYOUT = {
  required: ['word', 'gloss'] as const,
  known: COLUMNS.filter((column) => column !== 'caseSensitive'),
};
export const DICTIONARY_HEADER = headerPattern(LAYOUT.required);

// With more rows lost than both of these, many words would seem to have fewer senses than they do.
const TOLERATED_ROWS = 5;
const TOLERATED_SHARE = 0.2;
const WORDS_IN_A_DEFINITION = 4;

export async function readDictionaryTable(
  paths: string[],
  watch: Watch,
  language?: string,
): Promise<Inventory> {
  const path = paths[0]!;
  if (language === undefined) {
    const message = `${path}: a table does not say what language its words are in. Give --language, such as --language es.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  const dictionary = await Dictionary.empty(path, basename(path), language);
  const reader = new RowReader(path, dictionary, await loadWordNet());
  for await (const rows of readSenseRows(streamMarkedText(path), path, LAYOUT, watch))
    await forEachPaced(rows, (row) => reader.add(row), watch);
  reader.refuseIfUnsound();
  reader.report(watch);
  return dictionary.finish(watch);
}

class RowReader {
  private readonly kept: BadLines;
  private readonly leftOut: BadLines;
  private readonly repeats: BadLines;
  private readonly clashes: BadLines;
  private readonly otherPos = new Tally();
  private readonly unknownPos = new Tally();
  private readonly posOfLabel = new Map<string, ReturnType<typeof posNamed>>();
  /** By word and id, or by word and gloss in a table with no ids. */
  private readonly namesakes = new Map<string, Pick<DictionarySense, 'pos' | 'gloss'>[]>();
  private readonly numberOf = counter();
  private readonly counts = { senses: 0, undescribed: 0, swapped: 0 };

  constructor(
    private readonly path: string,
    private readonly dictionary: Dictionary,
    private readonly wordnet: WordNet,
  ) {
    this.kept = new BadLines(path);
    this.leftOut = new BadLines(path);
    this.repeats = new BadLines(path);
    this.clashes = new BadLines(path);
  }

  add(row: SenseRow): void {
    const { line, cells } = row;
    const sense = this.senseIn(row);
    if (!sense || this.isRepeat(sense, line)) return;
    const { word, pos, gloss } = sense;
    if (!sense.id) {
      if ('sense' in cells) this.kept.add('no sense id. The row is kept, with a made-up id.', line);
      const stem = idStem(word, pos);
      sense.id = `${stem}.${'sense' in cells ? 'unnamed' : ''}${this.numberOf(stem)}`;
    }
    const hasWords = /\p{L}/u.test(gloss);
    if (!hasWords && !sense.wordnetId && sense.examples.length + sense.synonyms.length === 0) {
      this.kept.add(
        'no gloss in words. The sense is kept, but has little to be recognised by.',
        line,
      );
      this.counts.undescribed++;
    }
    if (word.split(' ').length >= WORDS_IN_A_DEFINITION && hasWords && !gloss.includes(' '))
      this.counts.swapped += Number(word.length > gloss.length);
    this.counts.senses++;
    this.dictionary.addSense(sense, line);
    this.dictionary.addForms(word, itemsIn(cells.forms).map(oneLine));
  }

  refuseIfUnsound(): void {
    const { path, leftOut } = this;
    const { senses, undescribed, swapped } = this.counts;
    const [clash] = this.clashes.messages();
    if (clash) throw new PolysemeError('BAD_INPUT', clash);
    const rows = senses + leftOut.count;
    if (leftOut.count > (senses > 0 ? Math.max(TOLERATED_ROWS, TOLERATED_SHARE * rows) : 0)) {
      const message = `${leftOut.messages().join(' ')} That is ${leftOut.count} of ${rows} rows, too many to leave out.`;
      throw new PolysemeError('BAD_INPUT', message);
    }
    if (senses === 0) throw badInput(path, 'lists no noun, verb, adjective or adverb.');
    const check = 'Check that each heading stands above its own column.';
    if (undescribed === senses) throw badInput(path, `no row has a gloss. ${check}`);
    if (swapped > senses / 2) throw badInput(path, `most words read like glosses. ${check}`);
  }

  report(watch: Watch): void {
    const { path, unknownPos } = this;
    this.leftOut.warn(watch, 'Such a row is left out.');
    this.repeats.warn(watch, 'Such a row is left out.');
    this.kept.warn(watch);
    if (unknownPos.size > 0) {
      watch.onWarning?.(
        `${path}: ${unknownPos.total} row(s) are kept with no part of speech, as theirs is not understood: ${unknownPos.names().join(', ')}. Write noun, verb, adj or adv.`,
      );
    }
    notifyOfOtherPos(this.otherPos, path, watch);
  }

  /** None for a row that is left out. The id is empty where the row has none. */
  private senseIn({ line, cells, fault }: SenseRow): DictionarySense | undefined {
    const place = `${this.path}:${line}`;
    if (fault && Object.values(cells).join().includes(NOT_TEXT))
      throw badInput(place, 'not UTF-8 text. Save the table as UTF-8, with no NUL bytes.');
    if (fault) return void this.leftOut.add(fault.message.slice(`${place}: `.length), line);
    const word = oneLine(cells.word);
    if (!fold(word).replaceAll('_', '').trim())
      return void this.leftOut.add('no word. Write it in each of its rows.', line);
    const label = cells.pos;
    const pos = label ? getOrCreate(this.posOfLabel, label, () => posNamed(label)) : undefined;
    if (pos === OTHER_POS) return void this.otherPos.add(label!);
    const english = this.linkIn(cells.synsets, line);
    if (label && !pos && !english) this.unknownPos.add(label);
    return {
      word,
      id: cells.sense ?? '',
      pos: pos ?? english?.pos,
      gloss: oneLine(cells.gloss),
      examples: itemsIn(cells.examples).map(oneLine),
      synonyms: itemsIn(cells.relatives).map(oneLine),
      wordnetId: english?.id,
    };
  }

  private linkIn(cell: string | undefined, line: number): Synset | undefined {
    const synsets = itemsIn(cell).map((id) =>
      this.wordnet.synset(this.wordnet.idOfIli(id) ?? standardId(id)),
    );
    if (synsets.includes(undefined))
      this.kept.add('a synset is ignored, as it is not an id of WordNet 3.0.', line);
    return synsets.find(Boolean);
  }

  private isRepeat({ word, id, pos, gloss }: DictionarySense, line: number): boolean {
    if (!id && !gloss) return false;
    const earlier = getOrCreate(this.namesakes, `${word}\n${id}\n${id ? '' : gloss}`, () => []);
    const twin = earlier.find((other) => other.pos === pos);
    if (twin?.gloss === gloss) this.repeats.add('repeats an earlier sense of its word.', line);
    else if (twin) {
      const fault =
        'repeats the id of another sense of its word, so an answer could mean either. Give each an id of its own.';
      this.clashes.add(fault, line);
    } else if (earlier.push({ pos, gloss }) > 1 && id) {
      const fault =
        'repeats an id that its word has in another part of speech. Both are kept, and pos tells them apart.';
      this.kept.add(fault, line);
    }
    return twin !== undefined;
  }
}
