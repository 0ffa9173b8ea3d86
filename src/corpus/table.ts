import { PolysemeError } from '../base/errors.js';
import { columnKey, filledCells, type Row, readTable } from '../base/table.js';
import { parseJson } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { joinUsage } from '../text/context.js';
import { NoTextColumn, otherCells, TEXT_COLUMN, withText } from './fields.js';
import { RawJson, toJson } from './raw-json.js';
import { badRecord, type InputRecord } from './record.js';
import { fromRusseRow, RUSSE_COLUMNS } from './russe.js';
import type { Source } from './source.js';

/** A kind of table, told by its header. */
interface Layout {
  /** The last holds the text. */
  columns: string[];
  toDocument(row: Row, place: string, watch: Watch): unknown;
}

/** CSV and TSV. A row is a document. */
export async function* readTableRows(source: Source): AsyncGenerator<InputRecord[]> {
  const { pieces, name, encoding, textColumn = TEXT_COLUMN } = source;
  const layouts: Layout[] = [
    { columns: RUSSE_COLUMNS, toDocument: fromRusseRow },
    { columns: ['word', 'sense', 'text'], toDocument: fromReviewRow },
    {
      columns: [columnKey(textColumn)],
      toDocument: (row, place) => fromTextRow(row, place, textColumn),
    },
  ];
  let layout: Layout | undefined;
  const table = readTable(pieces, {
    name,
    encoding,
    isHeader: (keys) => {
      layout = layouts.find(({ columns }) => columns.every((column) => keys.includes(column)));
      return layout !== undefined;
    },
    noHeader: (firstLine) => new NoTextColumn(name, textColumn, firstLine),
  });
  const recordOf = (row: Row): InputRecord => {
    try {
      if (row.fault) throw row.fault;
      const place = `${name}:${row.line}`;
      if (!Object.keys(row.cells).map(columnKey).includes(layout!.columns.at(-1)!)) {
        const message = `${place}: the row ends before its text. Quote any cell that holds a line break.`;
        throw new PolysemeError('BAD_INPUT', message);
      }
      const document = layout!.toDocument(row, place, source.watch);
      return { file: name, line: row.line, raw: toJson(document) };
    } catch (error) {
      return badRecord(name, row.line, row.raw, error);
    }
  };
  for await (const rows of table) yield rows.map(recordOf);
}

function fromTextRow(row: Row, place: string, textColumn: string): unknown {
  const json = filledCells(row).spans;
  if (json) parseJson(json, `${place}: spans`, 'BAD_INPUT');
  const spans = json && new RawJson(json);
  return withText({ ...otherCells(row, ['spans']), spans }, place, textColumn);
}

/** As `review` writes it, with the word marked `[[so]]`. An answer in `sense` is gold. */
function fromReviewRow(row: Row, place: string): unknown {
  const { word, sense, text: written = '' } = filledCells(row);
  const others = otherCells(row, ['word', 'sense', 'text', 'spans']);
  const [, before, marked, after] = /^(.*?)\[\[(.+?)\]\](.*)$/s.exec(written) ?? [];
  if (!marked) {
    if (!sense) return { ...others, word, text: written };
    const message = `${place}: the text must mark its word, as in "a river [[bank]]".`;
    throw new PolysemeError('BAD_INPUT', message);
  }
  const { text, start, end } = joinUsage(before!, marked, after!);
  return { ...others, text, spans: [{ start, end, lemma: word, gold: sense && [sense] }] };
}
