// Preloaded, it makes Node pass for Windows. Renaming a file to the name in HELD_FILE fails HELD_TIMES
// times, as it does while another program has that file open.
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import 'node:os'; // first, so that its null device is this system's
import { basename } from 'node:path';

Object.defineProperty(process, 'platform', { value: 'win32' });

const { rename } = fs;
let refusals = Number(process.env.HELD_TIMES);
fs.rename = async (from, to) => {
  if (basename(to) !== process.env.HELD_FILE || refusals-- <= 0) return rename(from, to);
  throw Object.assign(new Error('EPERM: operation not permitted'), { code: 'EPERM' });
};
syncBuiltinESMExports();
