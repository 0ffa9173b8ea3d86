import { cellOf, columnKey, filledCells, type Row, readTable } from '../base/table.js';
import { badInput, parseJson } from '../base/validate.js';
import type { Watch } from '../base/watch.js';
import { joinUsage } from '../text/context.js';
import { NoTextColumn, otherCells, TEXT_COLUMN, withText } from './fields.js';
import type { OpenFile } from './open-file.js';
import { RawJson, toJson } from './raw-json.js';
import { badRecord, type InputRecord } from './record.js';
import { fromRusseRow, RUSSE_COLUMNS } from './russe.js';

/** A kind of table, told by its header. */
interface TableKind {
  /** The last holds the text. */
  columns: string[];
  /** Its spans are made from the row, where other tables bring theirs as JSON. */
  isUtf16?: boolean;
  toDocument(row: Row, place: string, watch: Watch): unknown;
}

/** CSV and TSV. A row is a document. */
export async function* readTableRows(file: OpenFile): AsyncGenerator<InputRecord[]> {
  const { pieces, name, encoding, textColumn = TEXT_COLUMN } = file;
  const kinds: TableKind[] = [
    { columns: RUSSE_COLUMNS, toDocument: fromRusseRow, isUtf16: true },
    { columns: ['word', 'sense', 'text'], toDocument: fromReviewRow, isUtf16: true },
    {
      columns: [columnKey(textColumn)],
      toDocument: (row, place) => fromTextRow(row, place, textColumn),
    },
  ];
  let kind: TableKind | undefined;
  const table = readTable(pieces, {
    name,
    encoding,
    isHeader: (keys) => {
      kind = kinds.find(({ columns }) => columns.every((column) => keys.includes(column)));
      return kind !== undefined;
    },
    noHeader: (firstLine) => new NoTextColumn(name, textColumn, firstLine),
  });
  const recordOf = (row: Row): InputRecord => {
    try {
      if (row.fault) throw row.fault;
      const place = `${name}:${row.line}`;
      if (cellOf(row, kind!.columns.at(-1)!) === undefined)
        throw badInput(
          place,
          'the row ends before its text. Quote any cell that holds a line break.',
        );
      const document = kind!.toDocument(row, place, file.watch);
      return { file: name, line: row.line, raw: toJson(document), isUtf16: kind!.isUtf16 };
    } catch (error) {
      return badRecord(name, row.line, row.raw, error);
    }
  };
  for await (const rows of table) yield rows.map(recordOf);
}

function fromTextRow(row: Row, place: string, textColumn: string): unknown {
  const json = cellOf(row, 'spans')?.trim() || undefined;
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
    if (!sense) return { ...otherCells(row, ['text', 'spans']), text: written };
    throw badInput(
      place,
      'the text must mark its word, as in "a river [[bank]]". The columns word, sense and text make this a table of labels; if it is none, rename its column sense.',
    );
  }
  const { text, start, end } = joinUsage(before!, marked, after!);
  return { ...others, text, spans: [{ start, end, lemma: word, gold: sense && [sense] }] };
}
