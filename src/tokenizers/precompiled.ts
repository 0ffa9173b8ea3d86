// The English models' tokenizer is compiled with the package, as that would be a fifth of a cold start.
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { lexiconPath } from '../base/paths.js';
import { type CompiledTokenizer, compileTokenizer } from './compile.js';

function pathOf(definition: string): string {
  const checksum = createHash('sha256').update(definition).digest('hex');
  return lexiconPath(`tokenizer-${checksum.slice(0, 16)}.bin`);
}

export async function precompileTokenizer(path: string): Promise<void> {
  const definition = await readFile(path, 'utf8');
  await writeFile(pathOf(definition), serialize(compileTokenizer(definition, path)));
}

/** Undefined for any other tokenizer, and where a newer V8 than this one built the package. */
export function precompiledTokenizer(definition: string): Promise<CompiledTokenizer | undefined> {
  return readFile(pathOf(definition))
    .then(deserialize)
    .catch(() => undefined);
}
