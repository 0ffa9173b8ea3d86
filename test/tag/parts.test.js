import test from 'ava';
import fc from 'fast-check';
import { partsOf } from '../../dist/tag/parts.js';
import { contextsOf } from '../../dist/text/context.js';
import { segmenter } from '../../dist/text/english/analyser.js';

test('parts begin only where each model of a stack begins a pass', (t) => {
  const sentence = fc.stringMatching(/^ {0,2}(?:[A-Z][a-z ,]{0,90}|Dr|I)(?:[.?] |\n\n|\n|。)$/);
  const widths = fc.array(fc.constantFrom(0, 100, 350), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.array(sentence, { size: 'medium' }), widths, (pieces, all) => {
    const text = pieces.join('');
    const viewpoints = all.map((contextChars) => ({ lexicon: { segmenter }, contextChars }));
    const parts = [...partsOf(text, viewpoints, 200)].map(({ start, end }) =>
      text.slice(start, end),
    );
    t.is(parts.join(''), text);
    for (const contextChars of all) {
      const passes = (some) =>
        [...contextsOf(some, segmenter, contextChars)].map(({ start, end }) =>
          some.slice(start, end),
        );
      t.deepEqual(parts.flatMap(passes), passes(text));
    }
  });
  fc.assert(property, { seed: 1 });
});
