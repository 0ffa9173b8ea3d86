// What is asked of an output's path, and what the user is told when it will not do.
import { randomBytes } from 'node:crypto';
import { access, constants, mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileError, messageOf, onFile, PolysemeError } from './errors.js';
import { isSameFile, isWithin, realPathOf, statOf } from './file-system.js';
import { STANDARD_INPUT } from './files.js';
import { clearLeftovers } from './temporary.js';

/** All that a run reads. `inputsOf` in corpus/ makes one. */
export interface Inputs {
  /** Files, `-` for standard input, and folders that are read whole, such as a model's. */
  paths: readonly string[];
  /** The corpus folder that would take a new file at this real path for one of its documents. */
  corpusThatReads?(path: string): string | undefined;
}

/** Refuses an existing file, named by its path or its descriptor, that the run also reads. */
export async function checkNotInput(
  name: string,
  { paths }: Inputs,
  file: string | number = name,
): Promise<void> {
  const found = await statOf(file);
  if (!found?.isFile()) return;
  const realPath = typeof file === 'string' && (await realPathOf(file));
  for (const path of paths) {
    const input = await statOf(path === STANDARD_INPUT ? 0 : path);
    const holdsIt = realPath && input?.isDirectory() && isWithin(realPath, await realPathOf(path));
    if (holdsIt || isSameFile(found, input))
      throw refusal(name, 'is also an input, and would be lost');
  }
}

const OTHER_SPELLINGS: Record<string, string> = { ndjson: 'jsonl', htm: 'html', tab: 'tsv' };
const FORMAT_EXTENSION =
  /\.(jsonl?|ndjson|[ct]sv|tab|conllu|html?|xml|ya?ml|parquet|pq|arrow|feather|avro|orc|xls[xmb]?|ods|docx?|pdf|png|jpe?g|svg|sqlite3?|db|duckdb|pkl|pickle|np[yz]|h5)(?:\.gz)?$/i;
const PACKED_EXTENSION = /\.(?:zstd?|bz2|xz|lz4|lzma|br|zip|7z|rar|tar|tgz|tar\.gz)$/i;

export function checkExtension(path: string, format: string): void {
  const [packed] = PACKED_EXTENSION.exec(path) ?? [];
  if (packed)
    throw new PolysemeError('INVALID_ARGUMENT', `${path}: cannot write ${packed}. Use .gz.`);
  const promised = FORMAT_EXTENSION.exec(path)?.[1]?.toLowerCase();
  if (promised && (OTHER_SPELLINGS[promised] ?? promised) !== format) {
    const fitting = FORMAT_EXTENSION.test(`.${format}`) ? format : 'txt';
    const message = `${path}: the output's format is ${format}, not ${promised}. End its name in .${fitting}.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
}

export async function prepareParent(name: string, realPath: string): Promise<void> {
  const parent = dirname(realPath);
  // Windows refuses to make the root of a drive, although it is there.
  if (!(await statOf(parent))?.isDirectory())
    await onFile(name, mkdir(parent, { recursive: true }));
  await onFile(name, access(parent, constants.W_OK));
  await clearLeftovers(realPath);
}

/** `out.jsonl.gz` gives `out.new-1f2e3d4c.jsonl.gz`. */
export function spareName(path: string): string {
  const mark = `.new-${randomBytes(4).toString('hex')}`;
  return join(dirname(path), basename(path).replace(/(?<=.)(?=\.)|$/, mark));
}

export function refusal(path: string, reason: string): PolysemeError {
  return new PolysemeError('OUTPUT_EXISTS', `${path} ${reason}. Choose another name.`);
}

export function needsForce(path: string): PolysemeError {
  const message = `${path} exists already. Choose another name, or give --force.`;
  return new PolysemeError('OUTPUT_EXISTS', message);
}

export function changedMeanwhile(path: string): PolysemeError {
  const message = `${path} was written during this run, so it is not replaced.`;
  return new PolysemeError('OUTPUT_EXISTS', message);
}

export function keptAs(spare: string, path: string, cause: unknown): PolysemeError {
  const error = fileError(path, cause) as PolysemeError;
  const message = `${messageOf(error).replace(/\.?$/, '.')} The new output is kept as ${spare}.`;
  return new PolysemeError(error.code, message, { cause });
}
