import { PolysemeError } from '../base/errors.js';
import { pace } from '../base/pacing.js';
import type { Watch } from '../base/watch.js';
import { type Document, NO_SENSE, type Span } from '../corpus/document.js';
import { listFiles } from '../corpus/list-files.js';
import { type ReadOptions, readDocuments, readRecords } from '../corpus/read.js';
import { documentOf, type InputRecord, placeOf } from '../corpus/record.js';
import { senseNamed } from '../inventory/sense-ids.js';
import type { SenseTable } from '../lexicon/sense-table.js';
import type { WordEntry } from '../model/manifest.js';
import type { Segmenter, Usage } from '../text/analyser.js';
import { nearby, type Surroundings, usageIn, withPassages, wordOf } from '../text/context.js';
import { fold } from '../text/tokens.js';
import type { Example } from './bootstrap/lesson.js';

/** A label as a file gives it. */
export interface Label extends Usage, Surroundings, Pick<Span, 'lemma'> {
  sense: string;
  place: string;
}

export const LABELS_EXPECTED =
  'Expected documents whose spans have "gold", NAME.data.xml with NAME.gold.key.txt beside it, or a table with the columns word, sense and text and some senses filled in.';

/** Reads the spans that have `gold`, or else `sense`. */
export async function readLabels(
  paths: readonly string[],
  segmenter: Segmenter,
  options: ReadOptions,
): Promise<Label[]> {
  const labels: Label[] = [];
  for (const path of paths) {
    const before = labels.length;
    for await (const records of readRecords(await listFiles([path], options), options)) {
      for (const record of records) {
        for (const label of labelsIn(record, segmenter)) labels.push(label);
        await pace(options.signal);
      }
    }
    if (labels.length === before) {
      throw new PolysemeError('BAD_INPUT', `${path}: holds no label. ${LABELS_EXPECTED}`);
    }
  }
  return labels;
}

function* labelsIn(record: InputRecord, segmenter: Segmenter): Generator<Label> {
  const { id, text, spans } = documentOf(record);
  const place = record.line ? placeOf(record) : `${record.file}: document ${id}`;
  for (const [span, passage] of withPassages(text, spans ?? [], segmenter)) {
    const sense = span.gold?.[0] ?? span.sense;
    if (typeof sense !== 'string') continue; // a null may only mean that a model was unsure
    yield { ...usageIn(text, passage, span), ...nearby(passage), lemma: span.lemma, sense, place };
  }
}

export async function readLabelledDocuments(
  paths: string[],
  options: ReadOptions,
): Promise<Document[]> {
  const documents: Document[] = [];
  for await (const document of readDocuments(paths, options)) documents.push(document);
  return documents;
}

/** The number of the target word that a label is about. */
export function wordOfLabel(label: Label, table: SenseTable): number | undefined {
  const [first] = table.candidatesOfSpan(wordOf(label), label.lemma);
  return first === undefined ? undefined : table.classes[first]!.word;
}

/** The place of a label's sense among its word's listed ones; or -1 for none. */
export function senseOfLabel({ sense, place }: Label, { lemma, senses }: WordEntry): number {
  const found = senseNamed(sense, senses);
  if (found >= 0 || fold(sense) === NO_SENSE) return found;
  const known = [...senses.flatMap(({ id }) => id ?? []), NO_SENSE].join(', ');
  throw new PolysemeError(
    'BAD_INPUT',
    `${place}: "${sense}" is not a sense of ${lemma}. Its senses are ${known}.`,
  );
}

/** By word. A label of no listed sense goes to its word's last class, which must be a background one. */
export function toExamples(labels: readonly Label[], table: SenseTable, watch: Watch): Example[][] {
  const examples = table.words.map((): Example[] => []);
  const strays: Label[] = [];
  for (const label of labels) {
    const word = wordOfLabel(label, table);
    if (word === undefined) {
      strays.push(label);
      continue;
    }
    const candidates = table.classesOf(word);
    const listed = senseOfLabel(label, table.words[word]!);
    const { text, start, end, before, after } = label;
    const answer = listed >= 0 ? listed : candidates.length - 1;
    examples[word]!.push({
      text,
      start,
      end,
      before,
      after,
      candidates,
      answer,
      source: 'labelled',
    });
  }
  const unfindable = labels.find(
    (label) =>
      wordOfLabel(label, table) !== undefined && table.candidatesOfSpan(wordOf(label)).length === 0,
  );
  if (unfindable) {
    watch.onWarning?.(
      `${unfindable.place}: the model will not find "${wordOf(unfindable)}", which it does not know as a form of ${unfindable.lemma}. Give the sense its "pos" in the targets, or the word its "forms".`,
    );
  }
  if (strays[0]) {
    const first = `${strays[0].place}: "${strays[0].lemma ?? wordOf(strays[0])}" is not a target word`;
    if (strays.length === labels.length)
      throw new PolysemeError('UNKNOWN_WORD', `${first}, and nor is any other.`);
    watch.onWarning?.(`${first}; ${strays.length} such label(s) are left out.`);
  }
  return examples;
}
