import { stat } from 'node:fs/promises';
import { messageOf, onFile, type PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT, WrongFileType } from '../base/files.js';
import { Thread } from '../base/threads.js';
import { badInput } from '../base/validate.js';
import type { OpenFile } from './open-file.js';
import type { RowBatch } from './parquet-worker.js';
import { type InputRecord, jsonRecord } from './record.js';

/** A row is a document, and its number stands for a line. Unpacking is slow, so a thread does it. */
export async function* readParquet(file: Omit<OpenFile, 'pieces'>): AsyncGenerator<InputRecord[]> {
  const { path, name, watch, onBytes } = file;
  if (path === STANDARD_INPUT || !(await onFile(path, stat(path))).isFile())
    throw badInput(name, 'Parquet is read from its end, so it must be a file. Name it as one.');
  const script = new URL('./parquet-worker.js', import.meta.url);
  const thread = new Thread<void, RowBatch | undefined>(script, path);
  const next = (): Promise<RowBatch | undefined> => thread.ask(undefined, watch.signal);
  let row = 0;
  try {
    for (let rows = await next(); rows; rows = await next()) {
      onBytes?.(rows.bytes);
      yield rows.json.map((raw) => jsonRecord(file, ++row, raw));
    }
  } catch (cause) {
    watch.signal?.throwIfAborted();
    if ((cause as PolysemeError).code === 'BAD_INPUT') throw cause;
    const type = await (await import('file-type')).fileTypeFromFile(path);
    if (type && type.ext !== 'parquet') throw new WrongFileType(name, type.ext, 'Parquet');
    throw badInput(name, `damaged or not a Parquet file (${messageOf(cause)}).`, cause);
  } finally {
    await thread.close();
  }
}
