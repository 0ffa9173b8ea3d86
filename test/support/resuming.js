import { existsSync } from 'node:fs';
import { localChunkTagger } from '../../dist/bulk/local.js';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { until } from './batch.js';

export const hasCheckpoint = (output) => existsSync(`${output}.unfinished/checkpoint.json`);

/** Leaves `output` unfinished: the run is cancelled once it has saved its first two chunks. */
export async function breakOff(model, input, output, options) {
  const stop = new AbortController();
  const stalling = async (...args) => {
    const tagger = await localChunkTagger(...args);
    let count = 0;
    const tag = async (chunk) => {
      if (++count <= 2) return tagger.tag(chunk);
      await until(() => stop.signal.aborted || hasCheckpoint(output));
      stop.abort();
      throw stop.signal.reason;
    };
    return { ...tagger, tag };
  };
  await tagThrough(stalling, model, input, { ...options, output }).catch((error) => {
    if (error.name !== 'AbortError') throw error;
  });
}

/** A tagger that shows `note` each chunk. */
export const noting =
  (note) =>
  async (...args) => {
    const tagger = await localChunkTagger(...args);
    const tag = (chunk) => {
      note(chunk);
      return tagger.tag(chunk);
    };
    return { ...tagger, tag };
  };
