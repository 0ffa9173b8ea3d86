// Run by doctor.ts in a process of its own: tags a sentence, and prints what the native core found.
import { messageOf } from '../base/errors.js';
import { addon } from '../engine/addon.js';
import { load } from '../tag/model.js';

try {
  const capabilities = addon().capabilities();
  const model = await load('default', { threads: 1 });
  const { spans } = await model.tag('The bank lends money.');
  if (!spans[0]?.confidence) throw new Error('The English model gave no answer.');
  process.stdout.write(JSON.stringify({ ...capabilities, device: model.placement.device }));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
