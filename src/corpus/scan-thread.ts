// What each of scan-corpus.ts's workers runs.
import { workerData } from 'node:worker_threads';
import { answerOrders } from '../base/threads.js';
import { loadLanguage } from '../text/languages.js';
import { type Excerpt, type ScanSettings, scan } from './scan.js';

const settings: ScanSettings = workerData;
const { segmenter } = await loadLanguage(settings.language);
answerOrders(
  (batch: Excerpt[]) => scan(batch, segmenter, settings),
  ({ places }) => [places.buffer],
);
