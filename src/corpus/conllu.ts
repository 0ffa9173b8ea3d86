// CoNLL-U, as https://universaldependencies.org/format.html defines it.

import { sum } from '../base/collections.js';
import { NOT_TEXT, notText } from '../base/decoding.js';
import { badInput } from '../base/validate.js';
import { normalisePos, PARTS_OF_SPEECH, type Range } from '../text/analyser.js';
import { type Document, documentTooLarge, MAX_DOCUMENT_CHARS, type Span } from './document.js';
import { type Line, linesOf, MAX_RECORD_CHARS, type OpenFile } from './open-file.js';
import { badRecord, type InputRecord } from './record.js';

export const UNSPECIFIED = '_';
const COLUMNS = 10;
const WORD_ID = /^(\d+)(?:([-.])(\d+))?$/;
const NEW_DOCUMENT = /^#\s*newdoc\b(?:\s+id\s*=\s*(.*\S))?/;
const SENTENCE_ID = /^#\s*sent_id\s*=\s*(.*\S)/;
const SENTENCE_TEXT = /^#\s*text\s*=\s*(.*\S)/;

interface Word {
  id: string;
  form: string;
  lemma: string;
  upos: string;
  misc: string[];
}

/** What stands in the text: one word, or several that are fused, as `del` is `de` and `el`. */
interface SurfaceToken {
  form: string;
  isSpaced: boolean;
  words: Word[];
}

/** Sentences before the first `# newdoc` are a document each. */
export async function* readConllu(file: OpenFile): AsyncGenerator<InputRecord[]> {
  let sentences: Line[][] = [];
  let isGrouping = false;
  let chars = 0;
  for await (const lines of sentencesOf(file)) {
    const opens = comment(lines, NEW_DOCUMENT) !== undefined;
    isGrouping ||= opens;
    if (sentences.length > 0 && (opens || !isGrouping)) {
      yield [recordOf(sentences, file)];
      sentences = [];
      chars = 0;
    }
    sentences.push(lines);
    chars += sum(lines.map(({ text }) => text.length));
    if (chars > MAX_RECORD_CHARS) throw documentTooLarge(`${file.name}:${lines[0]!.number}`);
  }
  if (sentences.length > 0) yield [recordOf(sentences, file)];
}

function recordOf(sentences: readonly Line[][], file: OpenFile): InputRecord {
  const { name } = file;
  const opening = sentences[0]!;
  const line = opening[0]!.number;
  const id = comment(opening, NEW_DOCUMENT)?.[1] ?? comment(opening, SENTENCE_ID)?.[1];
  const written = (): string =>
    sentences.map((lines) => `${lines.map(({ text }) => text).join('\n')}\n\n`).join('');
  try {
    const document = { id: id ?? `${name}:${line}`, ...textAndSpansOf(sentences, file) };
    if (file.keepConllu) Object.assign(document, { conllu: written() });
    return { file: name, line, document };
  } catch (error) {
    return badRecord(name, line, written(), error);
  }
}

/** For each span that reading these lines gives, in order, the index of its line. */
export function linesOfSpans(lines: readonly string[], name: string): number[] {
  return lines.flatMap((text, number) =>
    /^\d+\t/.test(text) && isTarget(wordOf({ text, number }, name)) ? [number] : [],
  );
}

/** Comments that no word follows stay with the next sentence, or else make one with no words. */
async function* sentencesOf({ pieces, name }: OpenFile): AsyncGenerator<Line[]> {
  let sentence: Line[] = [];
  let chars = 0;
  for await (const lines of linesOf(pieces, name)) {
    for (const { text: raw, number } of lines) {
      const text = raw.trim(); // also drops the byte-order marks of files that were joined
      const hasWords = sentence.at(-1)?.text.startsWith('#') === false;
      if (hasWords && (!text || NEW_DOCUMENT.test(text) || SENTENCE_ID.test(text))) {
        yield sentence;
        sentence = [];
        chars = 0;
      }
      if (text) sentence.push({ text, number });
      chars += text.length;
      if (chars > MAX_DOCUMENT_CHARS) throw documentTooLarge(`${name}:${number}`);
    }
  }
  if (sentence.length > 0) yield sentence;
}

function comment(lines: readonly Line[], pattern: RegExp): RegExpExecArray | undefined {
  return lines.map(({ text }) => pattern.exec(text)).find(Boolean) ?? undefined;
}

function textAndSpansOf(sentences: readonly Line[][], { name, encoding }: OpenFile): Document {
  let text = '';
  const spans: Span[] = [];
  for (const lines of sentences) {
    const fault = lines.find((line) => line.text.includes(NOT_TEXT));
    if (fault) throw notText(`${name}:${fault.number}`, encoding);
    const tokens = tokensOf(lines, name);
    if (tokens.length === 0) continue;
    const sentenceId = comment(lines, SENTENCE_ID)?.[1];
    const given = comment(lines, SENTENCE_TEXT)?.[1];
    const sentence = given && startsIn(given, tokens) ? given : joined(tokens);
    if (text) text += '\n\n';
    for (const [i, start] of startsIn(sentence, tokens)!.entries()) {
      for (const [word, range] of placed(tokens[i]!, text.length + start))
        if (isTarget(word)) spans.push(spanOf(word, range, sentenceId));
    }
    text += sentence;
    if (text.length > MAX_DOCUMENT_CHARS) throw documentTooLarge(`${name}:${lines[0]!.number}`);
  }
  return { text, spans };
}

/** An empty node stands for no text, so it gives no token. */
function tokensOf(lines: readonly Line[], name: string): SurfaceToken[] {
  const tokens: SurfaceToken[] = [];
  let lastFused = 0;
  for (const line of lines) {
    if (line.text.startsWith('#')) continue;
    const word = wordOf(line, name);
    const [, first, mark, last] = WORD_ID.exec(word.id)!;
    if (mark === '.') continue;
    if (!mark && Number(first) <= lastFused && tokens.length > 0) tokens.at(-1)!.words.push(word);
    else {
      const isSpaced = !word.misc.includes('SpaceAfter=No');
      tokens.push({ form: word.form, isSpaced, words: mark ? [] : [word] });
      lastFused = mark ? Number(last) : 0;
    }
  }
  return tokens;
}

function wordOf({ text, number }: Line, name: string): Word {
  const cells = text.split('\t');
  const [id = '', form = '', lemma = '', upos = ''] = cells;
  if (cells.length !== COLUMNS || !WORD_ID.test(id) || !form)
    throw badInput(
      `${name}:${number}`,
      `expected CoNLL-U: a word's number, its form and ${COLUMNS - 2} more columns, with tabs between them. Write _ in an empty column.`,
    );
  return { id, form, lemma, upos, misc: attributesOf(cells.at(-1)!) };
}

export function attributesOf(misc: string): string[] {
  return misc === UNSPECIFIED ? [] : misc.split('|');
}

function joined(tokens: readonly SurfaceToken[]): string {
  const last = tokens.length - 1;
  return tokens.map(({ form, isSpaced }, i) => (isSpaced && i < last ? `${form} ` : form)).join('');
}

/** Undefined if the tokens do not spell the text. */
function startsIn(text: string, tokens: readonly SurfaceToken[]): number[] | undefined {
  const starts: number[] = [];
  let offset = 0;
  for (const { form } of tokens) {
    while (!text.startsWith(form, offset)) if (!/\s/.test(text[offset++] ?? '')) return undefined;
    starts.push(offset);
    offset += form.length;
  }
  return starts;
}

/** Fused words that spell their token, as `do` and `n't` do, each get their part; others, the whole. */
function* placed({ form, words }: SurfaceToken, start: number): Generator<[Word, Range]> {
  const areParts = words.map((word) => word.form).join('') === form;
  for (const word of words) {
    const end = start + (areParts ? word.form : form).length;
    yield [word, { start, end }];
    if (areParts) start = end;
  }
}

function isTarget(word: Word): boolean {
  const tag = word.upos.toUpperCase();
  if (goldOf(word).length > 0) return true;
  if (tag === UNSPECIFIED || tag === '') return /\p{L}/u.test(word.form);
  return tag !== 'AUX' && PARTS_OF_SPEECH.some((pos) => pos === normalisePos(tag));
}

function spanOf(word: Word, range: Range, sentenceId: string | undefined): Span {
  const isGiven = (cell: string): boolean => cell !== '' && cell !== UNSPECIFIED;
  const gold = goldOf(word);
  const sense = miscValue(word, 'Sense');
  return {
    ...range,
    ...(sentenceId && { id: `${sentenceId}.${word.id}` }),
    ...(isGiven(word.lemma) && { lemma: word.lemma }),
    ...(isGiven(word.upos) && { pos: word.upos }),
    ...(gold.length > 0 && { gold }),
    // With no tag, it may be a grammatical word or a name: it is weighed as one that was found.
    ...(!isGiven(word.upos) && gold.length === 0 && { sense: null }),
    ...(sense && {
      sense: unescaped(sense),
      confidence: Number(miscValue(word, 'SenseConfidence')),
    }),
  };
}

function miscValue({ misc }: Word, name: string): string | undefined {
  return misc.find((attribute) => attribute.startsWith(`${name}=`))?.slice(name.length + 1);
}

function goldOf({ misc }: Word): string[] {
  const values = misc.flatMap((attribute) => /^gold=(.*)/i.exec(attribute)?.[1]?.split(',') ?? []);
  return values.filter((value) => value !== '' && value !== UNSPECIFIED).map(unescaped);
}

// As in the format's own SpacesAfter, and a comma besides. Percent signs are taken: sense keys hold them.
const ESCAPES: Record<string, string> = { '\\': '\\', '|': 'p', ',': 'c', ' ': 's' };

export function escaped(value: string): string {
  return value.replace(/[\\|,\s]/g, (character) => `\\${ESCAPES[character] ?? 's'}`);
}

function unescaped(value: string): string {
  return value.replace(
    /\\(.)/g,
    (whole, code) => Object.keys(ESCAPES).find((key) => ESCAPES[key] === code) ?? whole,
  );
}
