import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { fastModelPath, shippedModelPath } from '../../dist/base/paths.js';
import { compileTokenizer } from '../../dist/tokenizers/compile.js';
import { precompiledTokenizer } from '../../dist/tokenizers/precompiled.js';

const definitionIn = (folder) => readFileSync(join(folder, 'tokenizer.json'), 'utf8');

// Were it missing, the models would only start more slowly, and no other test would tell.
test("the English models' tokenizer is precompiled, to what compiling gives", async (t) => {
  for (const definition of [shippedModelPath, fastModelPath].map(definitionIn))
    t.deepEqual(await precompiledTokenizer(definition), compileTokenizer(definition, 'English'));
});

test('an edited tokenizer is not taken for it', async (t) => {
  const edited = definitionIn(shippedModelPath).replace('"bank"', '"bankk"');
  t.is(await precompiledTokenizer(edited), undefined);
});
