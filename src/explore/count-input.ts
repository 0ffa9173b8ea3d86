import { PolysemeError } from '../base/errors.js';
import { pace, turnIsSpent } from '../base/pacing.js';
import { inStage } from '../base/watch.js';
import type { Document } from '../corpus/document.js';
import type { InputFile } from '../corpus/list-files.js';
import { documentInUtf16, type Offsets } from '../corpus/offsets.js';
import { dialectOf, type ReadOptions, readRecords } from '../corpus/read.js';
import { placeOf } from '../corpus/record.js';
import { asText } from '../tag/formats.js';
import { withProse } from '../tag/marked-up.js';
import type { Model } from '../tag/model.js';
import { nameAmong } from '../tag/rows.js';

const PART_CHARS = 2 ** 15;
const MOST_GROUPS = 1000;
// JSON may leave a field out, but not of so many documents in a row.
const DOCUMENTS_BEFORE_REFUSAL = 1000;
const FIELDS_SHOWN = 12;

/** The documents, each with its `group`. A long one comes in parts, which keeps memory flat. */
export async function* piecesToCount(
  model: Model,
  files: readonly InputFile[],
  settings: ReadOptions & { by?: string; offsets: Offsets },
): AsyncGenerator<Document> {
  const { by, offsets, signal, onProgress, onWarning } = settings;
  const groups = by === undefined ? undefined : new Groups(by);
  const watch = inStage({ signal, onProgress, onWarning }, 'Counting');
  for await (const records of readRecords(files, { ...dialectOf(settings), ...watch })) {
    for (const record of records) {
      if (turnIsSpent()) await pace(signal);
      const document = documentInUtf16(record, offsets);
      const group = groups?.of(document, placeOf(record)) ?? '';
      const { text, spans } = document;
      if (spans || text.length <= PART_CHARS) yield { text, spans, group };
      else
        for (const { start, end, prose } of await model.partsOf(text, PART_CHARS, signal))
          yield withProse({ text: text.slice(start, end), group }, prose);
    }
  }
  groups?.checkFound();
}

/** Reads the column that documents are grouped by. */
class Groups {
  private readonly values = new Set<string>();
  private isFound = false;
  private documents = 0;
  private first?: { place: string; fields: string[] };

  constructor(private readonly column: string) {}

  of(document: Document, place: string): string {
    const fields = Object.keys(document).filter((name) => name !== 'text' && name !== 'spans');
    const name = nameAmong(fields, this.column);
    this.first ??= { place, fields };
    this.isFound ||= name !== undefined;
    if (++this.documents === DOCUMENTS_BEFORE_REFUSAL) this.checkFound();
    const value = (name === undefined ? '' : (asText(document[name]) ?? '')).trim();
    if (this.values.add(value).size > MOST_GROUPS) {
      const message = `${place}: "${this.column}" has over ${MOST_GROUPS} values, too many to compare. Give --by a coarser column, such as a year in place of a date.`;
      throw new PolysemeError('TOO_LARGE', message);
    }
    return value;
  }

  checkFound(): void {
    if (this.isFound || !this.first) return;
    const { place, fields } = this.first;
    const others = fields.slice(0, FIELDS_SHOWN).join(', ') || 'nothing';
    const message = `${place}: no column or field "${this.column}" to count by. Besides its text, it has: ${others}.`;
    throw new PolysemeError('BAD_INPUT', message);
  }
}
