import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { packageRoot } from '../base/paths.js';

/** What restores a missing or damaged file. Only a clone has the means to build one. */
export function howToRestore(): string {
  return existsSync(join(packageRoot, 'native'))
    ? `Run "npm run setup" in ${packageRoot}.`
    : `Delete ${packageRoot} and install polyseme again.`;
}

/** The cause and the remedy, given what the system's loader said of the addon. */
export function explainLoadFailure(cause: unknown): string {
  const message = messageOf(cause);
  const fromGit = 'from its git URL, which builds it';

  const [, onLinux, onMac] =
    /(\S+): cannot open shared object|Library not loaded: (\S+)/.exec(message) ?? [];
  const library = onLinux ?? onMac;
  if (library) return `the library ${library} is missing. ${howToRestore()}`;

  const [, version] = /version `(\S+)' not found/.exec(message) ?? [];
  if (version) {
    return `it needs ${version}, and this system's libraries are older. Use a newer system, or install polyseme ${fromGit}.`;
  }
  if (message.startsWith('No native build') && existsSync(join(packageRoot, 'prebuilds'))) {
    return `this package has no build for ${process.platform}-${process.arch}. Install the one for this platform, or polyseme ${fromGit}.`;
  }
  return `${message.split('\n')[0]}. ${howToRestore()}`;
}
