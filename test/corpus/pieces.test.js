import test from 'ava';
import fc from 'fast-check';
import { readTable } from '../../dist/base/table.js';
import { readJson } from '../../dist/corpus/json-array.js';
import { collect } from '../support/index.js';

const inPieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));
const anyText = fc.string({ unit: fc.constantFrom(...'aé,;\t"\\{}[] \r\n') });

test('any cells come back from a table, wherever its pieces are cut', async (t) => {
  const rows = fc.array(
    fc.tuple(
      anyText,
      anyText.map((text) => `${text}.`),
    ),
  );
  const holds = async (cells, separator, size) => {
    const line = (row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(separator);
    const text = [['x', 'y'], ...cells].map(line).join('\r\n');
    const options = { name: 't', isHeader: (keys) => keys.includes('y') };
    const got = (await collect(readTable(inPieces(text, size), options))).flat();
    t.deepEqual(
      got.map((row) => row.fault ?? [row.cells.x, row.cells.y]),
      cells,
    );
  };
  const size = fc.integer({ min: 1, max: 30 });
  await fc.assert(fc.asyncProperty(rows, fc.constantFrom(...',;\t'), size, holds), { seed: 1 });
});

test('any values come back from a JSON array, wherever its pieces are cut', async (t) => {
  const holds = async (values, indent, size) => {
    const text = JSON.stringify(values, null, indent);
    const records = (await collect(readJson({ name: 't', pieces: inPieces(text, size) }))).flat();
    t.deepEqual(
      records.map(({ raw }) => JSON.parse(raw)),
      JSON.parse(text),
    );
  };
  const values = fc.array(fc.oneof(fc.jsonValue(), fc.record({ text: anyText })));
  const size = fc.integer({ min: 1, max: 30 });
  await fc.assert(fc.asyncProperty(values, fc.nat(2), size, holds), { seed: 1 });
});
