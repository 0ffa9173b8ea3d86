// Wiktionary, as wiktextract writes it and kaikki.org publishes it.
import { createHash } from 'node:crypto';
import { getOrCreate } from '../base/collections.js';
import { NOT_TEXT } from '../base/decoding.js';
import { PolysemeError } from '../base/errors.js';
import { streamMarkedText } from '../base/files.js';
import { type Line, splitLines } from '../base/lines.js';
import { forEachPaced, pace } from '../base/pacing.js';
import { badInput, parseJson } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { languageSchema } from '../text/languages.js';
import { counter, Dictionary, idStem, oneLine } from './dictionary.js';
import type { Inventory } from './inventory.js';
import { OTHER_POS, posNamed } from './parts-of-speech.js';
import { wrongLanguage } from './refusals.js';
import { BadLines, notifyOfOtherPos, Tally } from './tallies.js';
import {
  bare,
  baseWordsOf,
  type Entry,
  entrySchema,
  examplesOf,
  formsIn,
  glossOf,
  linkedWords,
} from './wiktionary-entry.js';

export const WIKTEXTRACT_LINE = /^[ \t]*\{.*"(?:lang_code|glosses|head_templates|redirect)"\s*:/m;
const LANGUAGE_CODE = /"lang_code"\s*:\s*"([^"]*)"/g;
const MAX_LINE_CHARS = 2 ** 26;
/** Enough to name the main languages of a file that would take minutes to read. */
const ENTRIES_SURVEYED = 20_000;
/** Wiktionary files these under Serbo-Croatian. */
const SERBO_CROATIAN = ['bs', 'hr', 'sr'];
/** Labels that tell what an entry looks like, and not how it is used. */
const UNCLASSED = /^(?:unknown|abbrev)$/;

export async function readWiktionary(
  paths: string[],
  watch: Watch,
  wanted?: string,
): Promise<Inventory> {
  const path = paths[0]!;
  const badLines = new BadLines(path);
  const languages = new Tally();
  const languageOf = languageReader(wanted);
  let reader: EntryReader | undefined;
  const tooLong = (line: number): Error =>
    new PolysemeError('TOO_LARGE', `${path}:${line}: a line of over 64 MiB.`);
  // Most lines of a whole Wiktionary are of other languages, and parsing them would take most of the time.
  const isForeign = (text: string): boolean => {
    if (!wanted || !reader || !text.endsWith('}')) return false;
    const codes = Array.from(text.matchAll(LANGUAGE_CODE), ([, code]) => languageOf(code!));
    return codes.length > 0 && !codes.includes(wanted);
  };
  const isAmbiguous = (): boolean => !wanted && languages.size > 1;

  for await (const lines of splitLines(streamMarkedText(path), MAX_LINE_CHARS, tooLong)) {
    for (const line of lines) {
      const entry = isForeign(line.text) ? undefined : entryIn(line, badLines);
      if (!entry) continue;
      const language = languageOf(entry.lang_code);
      languages.add(language);
      if (language !== (wanted ?? language) || isAmbiguous()) continue;
      reader ??= new EntryReader(await Dictionary.empty(path, 'Wiktionary', language), badLines);
      reader.add(entry, line.number);
    }
    if (isAmbiguous() && languages.total > ENTRIES_SURVEYED) break;
    await pace(watch.signal);
  }

  if (isAmbiguous()) {
    const message = `${path}: holds several languages: ${languages.names().join(', ')}. Choose one with --language.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  if (!reader && languages.size > 0) throw wrongLanguage(path, wanted!, languages.names());
  badLines.warn(watch);
  if (!reader?.hasSenses) {
    const [first = ''] = badLines.messages();
    throw badInput(path, `defines no noun, verb, adjective or adverb. ${first}`.trim());
  }
  notifyOfOtherPos(reader.otherPos, path, watch);
  return reader.finish(watch);
}

/** Turns Wiktionary's codes into polyseme's. */
function languageReader(wanted = ''): (code: string) => string {
  const known = new Map(SERBO_CROATIAN.includes(wanted) ? [['sh', wanted]] : []);
  return (code) => getOrCreate(known, code, () => languageSchema.safeParse(code).data ?? code);
}

/** None for an empty line, a redirect, or a line that is broken. */
function entryIn({ text, number }: Line, badLines: BadLines): Entry | undefined {
  const leaveOut = (fault: string): undefined =>
    void badLines.add(`${fault}, so the line is left out.`, number);
  if (!/\S/.test(text)) return undefined;
  if (text.includes(NOT_TEXT)) return leaveOut('not UTF-8 text');
  let json: unknown;
  try {
    json = parseJson(text.trim(), '', 'BAD_INPUT');
  } catch {
    return leaveOut('not valid JSON');
  }
  if (json instanceof Object && 'redirect' in json) return undefined;
  const { data, error } = entrySchema.safeParse(json);
  return (
    data ?? leaveOut(`"${String(error.issues[0]!.path[0] ?? 'word')}" is missing or malformed`)
  );
}

class EntryReader {
  readonly otherPos = new Tally();
  private readonly headwords = new Set<string>();
  /** The words that say they are forms of each word. They may come before it. */
  private readonly formsOfBase = new Map<string, string[]>();
  private readonly numberOf = counter();

  constructor(
    private readonly dictionary: Dictionary,
    private readonly badLines: BadLines,
  ) {}

  get hasSenses(): boolean {
    return this.headwords.size > 0;
  }

  add(entry: Entry, line: number): void {
    const { word } = entry;
    const pos = posNamed(entry.pos);
    if (pos === OTHER_POS || (!pos && !UNCLASSED.test(entry.pos))) {
      this.otherPos.add(entry.pos);
      return;
    }
    let isDefined = false;
    let lacksGloss = false;
    for (const sense of entry.senses.length > 0 ? entry.senses : [{}]) {
      const bases = baseWordsOf(entry, sense);
      for (const base of bases ?? []) getOrCreate(this.formsOfBase, base, () => []).push(word);
      if (bases) continue;
      const gloss = glossOf(sense);
      lacksGloss ||= !gloss;
      if (!gloss) continue;
      // A sense's place would change whenever an editor adds one above it.
      const name = oneLine(sense.senseid?.[0]).replaceAll(' ', '_') || digestOf(gloss);
      const id = this.unrepeated(sense.id || `${idStem(word, pos)}.${name}`, word);
      const synonyms = linkedWords(entry, sense, 'synonyms');
      const hypernyms = linkedWords(entry, sense, 'hypernyms');
      const examples = examplesOf(sense);
      this.dictionary.addSense({ word, id, pos, gloss, examples, synonyms, hypernyms }, line);
      isDefined = true;
    }
    if (lacksGloss) this.badLines.add('a sense has no gloss, and is left out.', line);
    if (!isDefined) return;
    this.headwords.add(word);
    this.dictionary.addForms(word, formsIn(entry));
  }

  async finish(watch: Watch): Promise<Inventory> {
    const { headwords, formsOfBase } = this;
    // A participle is a form, and has forms of its own.
    const furtherForms = (form: string): string[] =>
      headwords.has(form) ? [] : (formsOfBase.get(form) ?? []);
    const addForms = ([base, forms]: [string, string[]]): void => {
      const word = headwords.has(base) ? base : bare(base);
      if (headwords.has(word))
        this.dictionary.addForms(word, [...forms, ...forms.flatMap(furtherForms)]);
    };
    await forEachPaced(formsOfBase, addForms, watch);
    return this.dictionary.finish(watch);
  }

  private unrepeated(id: string, word: string): string {
    const number = this.numberOf(`${word.replaceAll('-', ' ')}\n${id}`);
    return number === 1 ? id : `${id}~${number}`;
  }
}

function digestOf(gloss: string): string {
  return createHash('sha256').update(gloss).digest('hex').slice(0, 6);
}
