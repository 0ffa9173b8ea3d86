import type { Model } from '../tag/model.js';
import { labelChunk } from './chunk.js';
import type { Chunk, Labelled, Labeller, LabelSettings } from './labeller.js';
import { idlestThread } from './threads.js';

// No more than keeps the cores busy: what is long in flight outlives V8's young generation.
const CHUNK_CHARS = 2 ** 13;
const CHUNKS_A_CORE = 2;
const CHUNKS_A_CORE_BESIDE_A_GPU = 16;

/** How much input keeps a model busy. */
export function charsInFlight({ placement, cores }: Model): number {
  return (
    CHUNK_CHARS * cores * (placement.device === 'cpu' ? CHUNKS_A_CORE : CHUNKS_A_CORE_BESIDE_A_GPU)
  );
}

/** Labels in this process: on a worker thread, if the model has one ready. */
export function labelLocally(
  model: Model,
  chunk: Chunk,
  settings: LabelSettings,
  signal?: AbortSignal,
): Promise<Labelled> {
  const thread = idlestThread(model);
  return thread
    ? model.during(() => thread.ask({ chunk, settings }))
    : labelChunk(model, chunk, settings, signal);
}

export async function localLabeller(model: Model, settings: LabelSettings): Promise<Labeller> {
  const closing = new AbortController();
  return {
    chunkChars: CHUNK_CHARS,
    chunksInFlight: charsInFlight(model) / CHUNK_CHARS,
    label: (chunk) => labelLocally(model, chunk, settings, closing.signal),
    close: async () => closing.abort(),
  };
}
