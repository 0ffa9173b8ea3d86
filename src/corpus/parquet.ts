import { stat } from 'node:fs/promises';
import { messageOf, onFile, PolysemeError } from '../base/errors.js';
import { STANDARD_INPUT, WrongFileType } from '../base/files.js';
import { Thread } from '../base/threads.js';
import type { Rows } from './parquet-worker.js';
import { type InputRecord, jsonRecord } from './record.js';
import type { Source } from './source.js';

/** A row is a document, and its number stands for a line. Unpacking is slow, so a thread does it. */
export async function* readParquet(source: Source): AsyncGenerator<InputRecord[]> {
  const { path, name, watch, onBytes } = source;
  if (path === STANDARD_INPUT || !(await onFile(path, stat(path))).isFile()) {
    const message = `${name}: Parquet is read from its end, so it must be a file. Name it as one.`;
    throw new PolysemeError('BAD_INPUT', message);
  }
  const script = new URL('./parquet-worker.js', import.meta.url);
  const thread = new Thread<void, Rows | undefined>(script, path);
  const next = (): Promise<Rows | undefined> => thread.ask(undefined, watch.signal);
  let row = 0;
  try {
    for (let rows = await next(); rows; rows = await next()) {
      onBytes?.(rows.bytes);
      yield rows.json.map((raw) => jsonRecord(source, ++row, raw));
    }
  } catch (cause) {
    watch.signal?.throwIfAborted();
    const type = await (await import('file-type')).fileTypeFromFile(path);
    if (type && type.ext !== 'parquet') throw new WrongFileType(name, type.ext, 'Parquet');
    const message = `${name}: damaged or not a Parquet file (${messageOf(cause)}).`;
    throw new PolysemeError('BAD_INPUT', message, { cause });
  } finally {
    await thread.close();
  }
}
