import { PolysemeError } from '../base/errors.js';
import { columnKey } from '../base/table.js';
import type { Watch } from '../base/watch.js';
import { documentOf, type InputRecord } from '../corpus/record.js';
import { ROW_FORMATS } from '../tag/formats.js';
import { nameAmong, plainFields } from '../tag/rows.js';
import type { TagFilesSettings } from './options.js';

const MOST_FIELDS_NOTED = 1000;
const FIELDS_SHOWN = 12;

/** The input's columns that rows keep: those that are named, or else the first document's. */
export class KeptColumns {
  /** Undefined until there has been a good record. */
  names?: string[];
  private readonly seen = new Set<string>();

  constructor(private readonly settings: TagFilesSettings) {
    const named = settings.columns?.filter((name) => columnKey(name) !== 'id');
    this.names = ROW_FORMATS.includes(settings.format) ? named : [];
  }

  /** Is shown the records of every shard, so that all shards have one header. */
  takeFrom(record: InputRecord): void {
    try {
      this.names ??= plainFields(documentOf(record));
    } catch (error) {
      if (!(error instanceof PolysemeError)) throw error; // tagChunk reports it in its turn
    }
  }

  note(fields: readonly string[]): void {
    for (const name of fields) if (this.seen.size < MOST_FIELDS_NOTED) this.seen.add(name);
  }

  /** For when every document has been noted. */
  warn({ onWarning }: Watch): void {
    const [seen, names] = [[...this.seen], this.names ?? []];
    const listed = (some: string[]): string => some.slice(0, FIELDS_SHOWN).join(', ') || 'none';
    const unknown = names.filter((name) => nameAmong(seen, name) === undefined);
    const leftOut = seen.filter((name) => nameAmong(names, name) === undefined);
    if (this.settings.columns && unknown.length > 0)
      onWarning?.(
        `--columns: no document has ${listed(unknown)}. Besides id and text, the input has: ${listed(seen)}.`,
      );
    if (!this.settings.columns && leftOut.length > 0)
      onWarning?.(
        `The output leaves out ${listed(leftOut)}: missing, long or nested in the first document. To choose the columns, give --columns.`,
      );
  }
}
