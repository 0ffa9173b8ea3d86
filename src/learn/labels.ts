// Reads people's labels, for every learner alike.

import { type ErrorCode, PolysemeError } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import { normalised } from '../base/probabilities.js';
import type { Watch } from '../base/watch.js';
import { NO_SENSE, type Span } from '../corpus/document.js';
import { listFiles } from '../corpus/list-files.js';
import { documentInUtf16, type Offsets } from '../corpus/offsets.js';
import { type ReadOptions, readRecords } from '../corpus/read.js';
import { type InputRecord, placeOf } from '../corpus/record.js';
import { senseNamed } from '../inventory/sense-ids.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { allOf, recognisedIn, type Scope } from '../tag/questions.js';
import { normalisePos, type Range } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import type { Example } from './example.js';

/** `gold` is empty where nothing is known of the word. */
export type LabelledSpan = Span & { gold: string[] };

export interface LabelledDocument {
  /** Its file and line, for messages. */
  place: string;
  text: string;
  spans: LabelledSpan[];
}

export type LabelledExample = Example & { span: Range };

export function isNoSense(label: string): boolean {
  return fold(label) === NO_SENSE;
}

/** A span's labels are its `gold`, or else the `sense` that a model gave it. */
export async function readLabels(
  paths: readonly string[],
  { offsets = 'utf16', ...options }: ReadOptions & { offsets?: Offsets },
): Promise<LabelledDocument[]> {
  const documents: LabelledDocument[] = [];
  const unlabelled = new Set(paths);
  for (const path of paths) {
    for await (const records of readRecords(await listFiles([path], options), options)) {
      for (const record of records) {
        const document = labelledDocument(record, offsets);
        if (document.spans.some(({ gold }) => gold.length > 0)) unlabelled.delete(path);
        documents.push(document);
        await pace(options.signal);
      }
    }
  }
  if (unlabelled.size === 0) return documents;
  const message = `${[...unlabelled].join(', ')}: found no label. Expected documents whose spans have "gold", NAME.data.xml with NAME.gold.key.txt beside it, or a table with the columns word, sense and text and some senses filled in.`;
  if (paths.every((path) => unlabelled.has(path))) throw new PolysemeError('BAD_INPUT', message);
  options.onWarning?.(message);
  return documents;
}

function labelledDocument(record: InputRecord, offsets: Offsets): LabelledDocument {
  const { id, text, spans } = documentInUtf16(record, offsets);
  return {
    place: record.line ? placeOf(record) : `${record.file}: document ${id}`,
    text,
    spans: (spans ?? []).map(({ start, end, lemma, pos, gold, sense }) => ({
      start,
      end,
      lemma,
      pos: pos && normalisePos(pos),
      // A null may only mean that a model was unsure.
      gold: gold ?? (typeof sense === 'string' ? [sense] : []),
    })),
  };
}

/**
 * Each document's labelled spans, as `tag` is asked about them. A label of a word or sense that the
 * lexicon lacks is left out with a warning, and it is an error if all are.
 */
export async function labelledExamples(
  documents: readonly LabelledDocument[],
  { lexicon, contextChars, watch }: Scope & { watch: Watch },
): Promise<LabelledExample[][]> {
  const byDocument: LabelledExample[][] = [];
  const strays: [LabelledDocument, LabelledSpan][] = [];
  for (const document of documents) {
    const unused = new Set(document.spans.filter(({ gold }) => gold.length > 0));
    const sections = recognisedIn(document.text, [...unused], { lexicon, contextChars });
    const examples: LabelledExample[] = [];
    for (const { text, start, end, span, candidates } of await allOf(sections, watch.signal)) {
      const label = labelOver(candidates, span.gold!, lexicon);
      if (!label) continue;
      examples.push({ text, start, end, span, candidates, label, source: 'labelled' });
      unused.delete(span as LabelledSpan);
    }
    byDocument.push(examples);
    for (const span of unused) if (!span.gold.every(isNoSense)) strays.push([document, span]);
  }

  if (!strays[0]) return byDocument;
  const { code, message } = whyUnusable(...strays[0], lexicon);
  if (byDocument.every((examples) => examples.length === 0))
    throw new PolysemeError(code, `${message} No other label can be used either.`);
  watch.onWarning?.(
    `${message} ${strays.length} label(s) of unknown words or senses are left out.`,
  );
  return byDocument;
}

/** Several right senses share the probability. "None" goes to the last background sense. */
function labelOver(
  candidates: readonly number[],
  gold: readonly string[],
  lexicon: Lexicon,
): number[] | undefined {
  const senses = candidates.map((senseClass) => lexicon.classAt(senseClass));
  const right = gold.map((label) => {
    const place = senseNamed(label, senses);
    return place < 0 && isNoSense(label) ? senses.findLastIndex(({ id }) => id === null) : place;
  });
  if (right.every((place) => place < 0)) return undefined;
  return normalised(senses.map((_, place) => Number(right.includes(place))));
}

function whyUnusable(
  { place, text }: LabelledDocument,
  { start, end, lemma, pos, gold }: LabelledSpan,
  lexicon: Lexicon,
): { code: ErrorCode; message: string } {
  const word = text.slice(start, end);
  const senses = lexicon.candidatesOfSpan(word, lemma, pos).map((i) => lexicon.classAt(i));
  if (!senses[0]) {
    const message = `${place}: "${lemma ?? word}"${pos ? ` (${pos})` : ''} is not one of the model's words.`;
    return { code: 'UNKNOWN_WORD', message };
  }
  const known = [...senses.flatMap(({ id }) => id ?? []), NO_SENSE].join(', ');
  const message = `${place}: "${gold[0]}" is not a sense of ${senses[0].lemma}. Its senses are ${known}.`;
  return { code: 'BAD_INPUT', message };
}
